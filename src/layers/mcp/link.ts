import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as Scope from "effect/Scope";
import { CLOSED, type Connection } from "../../domain/mcp/connection.js";
import { type McpError, slowList } from "../../domain/mcp/errors.js";
import type { DeclaredServer } from "../../domain/mcp/server.js";
import { type McpToolSpec, toolSpecs } from "../../domain/mcp/tools.js";
import type { ConnectOptions, McpClient } from "../../services/ports/mcp-clients.js";
import type { Fork } from "../bridge/waits.js";

export interface Open {
  readonly request: McpClient["request"];
  /** Asked for again only after the server has said that they changed. */
  readonly specs: Effect.Effect<ReadonlyArray<McpToolSpec>, McpError>;
}

export type Connect = (
  listeners: Pick<ConnectOptions, "mayAct" | "onToolsChanged" | "onLost">,
) => Effect.Effect<McpClient, McpError, Scope.Scope>;

/** One transport, from before it connects until it has closed. */
export class Link {
  readonly closed = Deferred.unsafeMake<void>(FiberId.none);
  /** Set once it takes no new calls. */
  isEnding = false;
  /** What its credentials were last validated as. It outlasts the link's place in the pool, until it has closed. */
  grant: Connection = CLOSED;
  /** The tools that the server listed last. */
  known: ReadonlyArray<McpToolSpec> = [];
  private readonly scope = Effect.runSync(Scope.make());
  private isClosing = false;
  private calls = 0;
  private open: Open | undefined;

  constructor(
    private readonly server: DeclaredServer,
    private readonly fork: Fork,
    private readonly onClosed: () => void,
  ) {}

  /** It is open once the server has listed its tools. */
  connect(connect: Connect, mayAct: () => boolean, onLost: () => void): Effect.Effect<void, McpError> {
    return Effect.gen(this, function* () {
      const { server } = this;
      const listing = yield* Effect.makeSemaphore(1);
      let [changes, seen] = [1, 0];
      const client = yield* Scope.extend(connect({ mayAct, onToolsChanged: () => void changes++, onLost }), this.scope);
      const list = Effect.gen(this, function* () {
        const upTo = changes;
        if (seen < upTo) this.known = toolSpecs(server, yield* client.list);
        seen = upTo;
        return this.known;
      }).pipe(
        listing.withPermits(1),
        Effect.timeoutFail({ duration: server.connectionTimeoutMs, onTimeout: () => slowList(server) }),
      );
      yield* list;
      // A server that cannot say what it offers is connected afresh.
      const again = Effect.tapError(list, () => Effect.sync(onLost));
      this.open = {
        request: client.request,
        specs: Effect.suspend(() => (seen === changes ? Effect.succeed(this.known) : again)),
      };
    });
  }

  /** For one call, which a drain waits for until it leaves. */
  enter(): Open | undefined {
    if (this.open) this.calls++;
    return this.open;
  }

  leave(): void {
    if (--this.calls === 0 && this.isEnding) this.close();
  }

  end(how: "drain" | "cut"): void {
    this.isEnding = true;
    if (how === "cut" || this.calls === 0) this.close();
  }

  private close(): void {
    if (this.isClosing) return;
    this.isClosing = true;
    const done = Effect.sync(() => {
      this.onClosed();
      Deferred.unsafeDone(this.closed, Exit.void);
    });
    this.fork(Effect.ensuring(Scope.close(this.scope, Exit.void), done));
  }
}
