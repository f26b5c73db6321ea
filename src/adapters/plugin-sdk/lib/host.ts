import type { SdkHost } from "../../../domain/contract/runtime.js";
import { makeAsyncContext } from "./async-context.js";

/**
 * How SDK functions find their host. The loader evaluates the SDK once per plugin generation, and puts a module of
 * this shape, bound to that generation, in place of this one. So this copy serves only code that was imported natively.
 */
const entered = makeAsyncContext<SdkHost>();

export const enterHost = <A>(host: SdkHost, run: () => A): A => entered.run(host, run);

export const findHost = (): SdkHost | undefined => entered.getStore();
