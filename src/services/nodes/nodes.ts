import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { NodeToolDescriptor } from "../../domain/contract/nodes.js";
import type { HostUnavailable } from "../../domain/errors.js";
import type { NodeError } from "../../domain/nodes/errors.js";
import type { Declaration, PairedNode, Pairings } from "../../domain/nodes/pairing.js";
import type { NodeView } from "../../domain/nodes/view.js";
import type {
  Invoked,
  InvokeProgress,
  InvokeResult,
  NodeCall,
  NodeCaller,
  NodeEvent,
} from "../../domain/nodes/wire.js";
import type { StorageError } from "../../domain/storage/records.js";

export type NodeFailure = NodeError | StorageError | HostUnavailable;

type Step<A> = Effect.Effect<A, NodeFailure>;

/** What a connected node may tell. Each concerns that connection alone, whatever ids it names. */
export interface NodeLine {
  /** False if this connection was not asked, or the call has ended. */
  readonly result: (result: InvokeResult) => boolean;
  readonly progress: (progress: InvokeProgress) => boolean;
  /** Replaces its tools, and gives those that agents can see now. */
  readonly publishTools: (tools: ReadonlyArray<unknown>) => ReadonlyArray<NodeToolDescriptor>;
  /** Passes an event on to operators, or gives the reason why not. */
  readonly event: (event: NodeEvent) => string | undefined;
}

/** A connection that has signed in as a node. */
export interface NodeSocket {
  readonly declaration: Declaration;
  /** Called once, before anything is sent. */
  readonly welcome: (line: NodeLine) => void;
  /** Resolves once the event is written, or cannot be. */
  readonly send: (event: string, payload: unknown) => Promise<void>;
  readonly close: (code: number, reason: string) => void;
}

/** The caller's end of a duplex call. */
export interface NodeStream {
  /** Called just before the node is asked, with the way to send it input. A throw stops the call. */
  readonly open: (input: (payloadJSON: string) => Promise<void>) => void;
  readonly onChunk: (chunk: string) => void;
}

export interface NodeTool {
  /** The descriptor's, unless several nodes publish that. */
  readonly name: string;
  readonly descriptor: NodeToolDescriptor;
  /** Gives the command's payload, and rejects with a `NodeFailure`. */
  readonly call: (args: unknown, sessionKey: string, caller: NodeCaller, signal?: AbortSignal) => Promise<unknown>;
}

export interface NodeEngine {
  /** Keeps the node connected until it is interrupted, and then fails the calls that it has not answered. */
  readonly serve: (socket: NodeSocket) => Step<never>;
  readonly list: Step<ReadonlyArray<NodeView>>;
  readonly pairings: Step<Pairings>;
  readonly approve: (requestId: string, scopes: ReadonlyArray<string>) => Step<PairedNode>;
  /** Gives the node's id. */
  readonly reject: (requestId: string) => Step<string>;
  readonly remove: (nodeId: string) => Step<void>;
  readonly rename: (nodeId: string, name: string) => Step<void>;
  /** The one way to a node's command: scope, approval, allow-list, then a plugin's policy. Interrupting cancels it. */
  readonly invoke: (call: NodeCall, caller: NodeCaller, stream?: NodeStream) => Step<Invoked>;
  readonly tools: () => ReadonlyArray<NodeTool>;
}

/** The nodes of a gateway. Pairings are in the store, and a node may be connected to any replica. It opens no socket. */
export class Nodes extends Context.Tag("chela/Nodes")<
  Nodes,
  {
    /** Its code is loaded on first use, or at once where there can be other replicas. */
    readonly engine: Effect.Effect<NodeEngine>;
    /** The tools of the nodes that are connected and approved. It loads nothing. */
    readonly tools: () => ReadonlyArray<NodeTool>;
  }
>() {}
