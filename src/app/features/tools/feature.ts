import type { Feature } from '../types.ts';

export const toolsFeature: Feature = {
  job: 'tools',
  commands: [
    {
      name: 'steps',
      slashName: 'task',
      summary: "Show the agent's step list",
      examples: ['steps', 'steps --json'],
      load: async () => (await import('./steps.ts')).steps,
    },
    {
      name: 'repo_map',
      aliases: ['repo-map'],
      summary: "Map the project's files and definitions, most used first",
      args: '[mode] [path]',
      options: {
        '--mode <mode>': 'overview (the default), tree or symbols',
        '--path <path>': 'a file or folder to map',
        '-q, --query <words>': 'rank by these words or names',
        '--budget <characters>': 'the size to fit',
      },
      examples: ['repo_map', 'repo_map tree src', 'repo_map symbols --query "retry policy"'],
      only: 'cli',
      load: async () => (await import('./code.ts')).repoMap,
    },
    {
      name: 'sg_search',
      aliases: ['sg-search'],
      summary: 'Search code by its syntax, and preview a rewrite',
      args: '[pattern] [path]',
      options: {
        '-p, --pattern <pattern>': 'code, in which $X matches one node and $$$X any number',
        '--path <path>': 'a file or folder to search',
        '-l, --lang <language>': 'typescript, javascript, python, go, rust or java; all by default',
        '-r, --rewrite <code>': 'show this replacement as a diff; no file is changed',
        '--budget <characters>': 'the size to fit; no limit by default',
      },
      examples: ["sg_search 'console.log($$$)' src", "sg_search '$A == None' --lang python --rewrite '$A is None'"],
      only: 'cli',
      load: async () => (await import('./code.ts')).sgSearch,
    },
    {
      name: 'mcp',
      summary: "Serve the agent's tools to any MCP client, over stdio",
      examples: ['mcp'],
      only: 'cli',
      load: async () => (await import('./mcp.ts')).mcp,
    },
  ],
};
