import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { OperatorScope } from "../../domain/contract/values.js";
import type { GatewayError, HostUnavailable } from "../../domain/errors.js";
import type { Answer, Client, MethodRequest } from "../../domain/gateway/methods.js";

export interface MethodCall {
  readonly client: Client;
  readonly request: MethodRequest;
  /** Hears the answers after the first, which a method gives when it accepts work and later reports on it. */
  readonly onFurtherAnswer?: (answer: Answer) => void;
}

/** One generation's method. It is good only for the turn of the event loop in which it was found. */
export interface PluginMethod {
  readonly pluginId: string;
  readonly scope: OperatorScope;
  /**
   * Calls the handler at once, and gives the wait for its first answer; interrupting that aborts the handler's signal.
   * The call counts as a request, and holds its generation, until the handler has both answered and ended.
   */
  readonly start: (call: MethodCall) => Effect.Effect<Answer, GatewayError | HostUnavailable>;
}

/** What plugins gave to `registerGatewayMethod`. It leaves scopes and admission to whoever calls. */
export class PluginMethods extends Context.Tag("chela/PluginMethods")<
  PluginMethods,
  {
    readonly names: () => ReadonlyArray<string>;
    readonly find: (name: string) => PluginMethod | undefined;
  }
>() {}
