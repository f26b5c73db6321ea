import { type Client, createClient, type GatewayEvent, OperationError } from "chela/rpc";
import type { OperatorScope } from "../../../../domain/contract/values.js";
import { holdsScope } from "../../../../domain/gateway/events.js";

/** What an operator may sign in as. Whoever has the secret may choose any: it guards against slips, not against people. */
export const ACCESS = {
  Admin: ["operator.admin"],
  Write: ["operator.write", "operator.approvals"],
  "Read only": ["operator.read"],
} as const satisfies Record<string, ReadonlyArray<OperatorScope>>;

export interface Credentials {
  /** Empty for a gateway that asks for none. */
  readonly secret: string;
  readonly access: keyof typeof ACCESS;
}

export type Link =
  | { readonly state: "connecting" }
  /** `serial` grows with each new socket. Events may have been missed before it. */
  | { readonly state: "connected"; readonly serial: number }
  | { readonly state: "lost" | "refused"; readonly error: unknown };

export interface Connection {
  readonly credentials: Credentials;
  readonly call: Client["call"];
  readonly can: (scope: OperatorScope) => boolean;
  /** Gives the function that stops listening. */
  readonly listen: (listener: (event: GatewayEvent) => void) => () => void;
  /** Tries a lost link again, without waiting for the next attempt. */
  readonly retry: () => void;
  readonly close: () => void;
}

const CAPS = ["tool-events", "plugin-approvals"];
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;

/** Keeps a socket to the page's own gateway open until it is closed, or the secret is refused. */
export const connect = (credentials: Credentials, onLink: (link: Link) => void): Connection => {
  const scopes = ACCESS[credentials.access];
  const client = createClient({ url: location.origin.replace(/^http/, "ws"), token: credentials.secret, scopes });
  const listeners = new Set<(event: GatewayEvent) => void>();
  let isClosed = false;
  let wake = (): void => {};

  const follow = async (): Promise<void> => {
    let serial = 0;
    for (let pause = FIRST_RETRY_MS; !isClosed; pause = Math.min(pause * 2, LAST_RETRY_MS)) {
      try {
        for await (const event of (await client).events({ caps: CAPS })) {
          if (event.event === "subscribed") {
            pause = FIRST_RETRY_MS;
            onLink({ state: "connected", serial: ++serial });
          } else for (const listener of listeners) listener(event);
        }
      } catch (error) {
        // A wrong secret is not tried again, since each try counts toward a lockout.
        if (error instanceof OperationError && error.code === "sign_in_refused")
          return onLink({ state: "refused", error });
        onLink({ state: "lost", error });
      }
      await new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, pause);
      });
    }
  };
  void follow();

  return {
    credentials,
    call: async (name, ...rest) => (await client).call(name, ...rest),
    can: (scope) => holdsScope(scopes, scope),
    listen: (listener) => {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    retry: () => wake(),
    close: () => {
      isClosed = true;
      void client.then(({ close }) => close());
    },
  };
};
