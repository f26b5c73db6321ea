import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { ErrorCode, McpError as ErrorReply, ResultSchema } from "@modelcontextprotocol/sdk/types.js";
import * as Effect from "effect/Effect";
import type { Endpoint } from "../../../domain/mcp/server.js";
import type { Listing, McpReply, McpRequest, Progress } from "../../../domain/mcp/wire.js";
import { messageOf } from "../../../domain/text.js";
import type { ConnectOptions } from "../../../services/ports/mcp-clients.js";
import { nativeRequire } from "../../loader/installation.js";
import { PROCESS_MARK } from "../process-mark.js";
import { Failure, type Link, type LinkEvents } from "./link.js";
import { readTools } from "./listing.js";
import { quote } from "./quoting.js";

export const CLIENT = {
  name: "chela",
  version: (nativeRequire("../../../package.json") as { version: string }).version,
};

const APPS = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };

/** The SDK always sets a timer. This is the longest that Node has, so that only Effect's clock counts. */
const NEVER_MS = 2 ** 31 - 1;

/** Only the SDK's `listTools` and `callTool` ask for a validator. Without this, each client would build an Ajv. */
const NO_VALIDATOR = {
  getValidator: (): never => {
    throw new Error("The MCP client validates no schemas.");
  },
};

/** The list that each method's result must have. */
const LIST_OF: Record<McpRequest["method"], string> = {
  "tools/call": "content",
  "resources/list": "resources",
  "resources/read": "contents",
  "prompts/list": "prompts",
  "prompts/get": "messages",
};

/** The SDK's client on one link. It has no time limits of its own. */
export class Connection {
  private readonly client: Client;
  private link: Link | undefined;
  private ended: Failure | undefined;
  private released: Promise<void> | undefined;
  private onEnd: (why: Failure) => void = () => {};

  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: ConnectOptions,
  ) {
    this.client = new Client(CLIENT, { capabilities: options.apps ? APPS : {}, jsonSchemaValidator: NO_VALIDATOR });
    this.client.fallbackNotificationHandler = async ({ method }) => {
      if (method === "notifications/tools/list_changed") this.toolsChanged();
    };
  }

  /** Shakes hands. `onLost` hears of a loss after that; an earlier one is this effect's failure. */
  open(makeLink: (events: LinkEvents) => Link, onLost: (why: Failure) => void): Effect.Effect<void, Failure> {
    const lose = (why: Failure): void => {
      if (this.ended) return;
      void this.end(why);
      this.onEnd(why);
    };
    const shakeHands = async (): Promise<void> => {
      const { onLog: log, mayAct } = this.options;
      const link = makeLink({ lose, log, mayAct, toolsChanged: () => this.toolsChanged() });
      this.link = link;
      await new Promise((resolve, reject) => {
        this.onEnd = reject;
        this.client.connect(link.transport, { timeout: NEVER_MS }).then(resolve, reject);
      });
      if (this.ended) throw this.ended;
      // Its list of tools would ask for its list of tools, each time in a new session.
      if (this.client.getServerCapabilities()?.experimental?.[PROCESS_MARK])
        throw new Failure("mcp_server_loop", "is left out, because it is this very process");
      this.onEnd = onLost;
    };
    return Effect.tryPromise({ try: shakeHands, catch: (thrown) => this.failureOf(thrown) });
  }

  get close(): Effect.Effect<void> {
    return Effect.promise(() => this.end(new Failure("mcp_connection_lost", "is no longer connected")));
  }

  get list(): Effect.Effect<Listing, Failure> {
    const offers = this.client.getServerCapabilities() ?? {};
    const page = (cursor: string | undefined): Effect.Effect<McpReply, Failure> =>
      this.ask({ method: "tools/list", params: cursor === undefined ? {} : { cursor } }, undefined, (thrown) =>
        // Some servers have tools and do not say so. One that has none is asked in vain.
        !offers.tools && thrown instanceof ErrorReply && thrown.code === ErrorCode.MethodNotFound
          ? { tools: [] }
          : Promise.reject(thrown),
      );
    const pageIfAllowed: typeof page = (cursor) =>
      this.options.mayAct()
        ? page(cursor)
        : Effect.fail(new Failure("mcp_timeout", "had not listed its tools when its credentials lapsed"));
    return Effect.map(readTools(pageIfAllowed), ({ tools, skipped }) => {
      if (skipped.length > 0)
        this.options.onLog(`Tools left out as malformed or listed twice: ${quote(this.endpoint, skipped.join(", "))}`);
      return { tools, resources: offers.resources !== undefined, prompts: offers.prompts !== undefined };
    });
  }

  request(request: McpRequest, onProgress?: (progress: Progress) => void): Effect.Effect<McpReply, Failure> {
    const { method } = request;
    const list = LIST_OF[method];
    return Effect.flatMap(this.ask(request, onProgress), (reply) => {
      if (Array.isArray(reply[list])) return Effect.succeed(reply);
      // A tool with a structured result often sends no content.
      if (method === "tools/call" && reply.content == null) return Effect.succeed({ ...reply, content: [] });
      return Effect.fail(new Failure("mcp_reply_invalid", `answered ${method} without a list of ${list}`));
    });
  }

  private ask(
    { method, params }: { method: string; params: Record<string, unknown> },
    onprogress?: (progress: Progress) => void,
    recover?: (thrown: unknown) => McpReply | Promise<McpReply>,
  ): Effect.Effect<McpReply, Failure> {
    return Effect.tryPromise({
      try: (signal) =>
        this.client.request({ method, params }, ResultSchema, { signal, onprogress, timeout: NEVER_MS }).catch(recover),
      catch: (thrown) => this.failureOf(thrown),
    });
  }

  private toolsChanged(): void {
    if (!this.ended) this.options.onToolsChanged();
  }

  private end(why: Failure): Promise<void> {
    this.ended ??= why;
    if (this.link && !this.released) {
      void this.link.transport.close();
      this.released = this.link.release();
    }
    return this.released ?? Promise.resolve();
  }

  private failureOf(thrown: unknown): Failure {
    if (this.ended) return this.ended;
    if (thrown instanceof Failure) return thrown;
    // A parser's message shows the text that it stopped at.
    if (thrown instanceof SyntaxError || (thrown as Error).name?.endsWith("ZodError"))
      return new Failure("mcp_reply_invalid", "sent an answer that is not MCP");
    const said = quote(this.endpoint, messageOf(thrown));
    return thrown instanceof ErrorReply
      ? new Failure("mcp_request_failed", `answered: ${said.replace(/^(MCP error -?\d+: )\1/, "$1")}`)
      : new Failure("mcp_reply_invalid", `could not be understood: ${said}`);
  }
}
