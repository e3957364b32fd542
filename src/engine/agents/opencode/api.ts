/** The part of opencode's plugin API that the plugin uses. */

/** Names a variable that was set for opencode's start alone, and that its shells must not inherit. */
export const BORROWED_VARIABLE = 'RECKONER_BORROWED';

export interface ModelChoice {
  readonly providerID: string;
  readonly modelID: string;
}

export interface UserMessage {
  readonly id: string;
  readonly agent: string;
  model: ModelChoice;
}

export interface Part {
  readonly id: string;
  readonly type: string;
  readonly sessionID: string;
  readonly messageID: string;
  readonly text?: string;
  /** Hidden from the transcript. */
  readonly synthetic?: boolean;
  readonly callID?: string;
  readonly state?: { readonly status: string; readonly error?: string };
}

export interface Info {
  readonly id: string;
  readonly role?: string;
  readonly parentID?: string;
  readonly sessionID?: string;
  readonly modelID?: string;
  readonly cost?: number;
  readonly tokens?: { input: number; output: number; cache: { read: number; write: number } };
}

export interface BusEvent {
  readonly type: string;
  readonly properties: {
    readonly sessionID?: string;
    readonly info?: Info;
    readonly part?: Part;
    readonly reply?: string;
    readonly status?: { readonly type: string };
    readonly error?: { readonly name: string };
    readonly todos?: readonly { readonly content: string; readonly status: string }[];
  };
}

export interface PluginInput {
  readonly directory: string;
  readonly client: {
    readonly session: {
      get(request: { path: { id: string } }): Promise<{ data?: Info }>;
      promptAsync(request: { path: { id: string }; body: object }): Promise<unknown>;
    };
    readonly tui: {
      appendPrompt(request: { body: { text: string } }): Promise<unknown>;
    };
  };
}
