/** What a tool writes and nobody reads line by line. */
const GENERATED =
  /(?:\.lock|[-.]lock\.(?:json|ya?ml|hcl)|\.lockfile|(?:^|\/)go\.(?:work\.)?sum|\.min\.(?:js|css)|\.(?:js|css)\.map)$/;

/** Whether a file starts folded. */
export function isGenerated(path: string): boolean {
  return GENERATED.test(path);
}

/** The order of a file tree: in each folder its own folders come first, and then its files. */
export function treeOrder(path: string): string {
  return path.replace(/([^/]*)\//g, '\x01$1\x00').replace(/(?<=^|\x00)(?!\x01)/, '\x02');
}
