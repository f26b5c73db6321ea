import * as Rpc from "@effect/rpc/Rpc";
import * as Context from "effect/Context";
import * as Schema from "effect/Schema";
import type { OperatorScope } from "../../domain/contract/values.js";
import { isRecord } from "../../domain/data.js";
import { OperationError } from "./operation-error.js";

interface Rules {
  /** What the caller must hold. With `null`, having signed in is enough. */
  readonly scope: OperatorScope | null;
  /** It is not counted as work, and is served while the gateway is suspended or draining. */
  readonly skipsAdmission?: true;
}

/** The annotation that the dispatcher enforces. */
export class Access extends Context.Tag("chela/rpc/Access")<Access, Rules>() {}

/** Declares an operation for every transport. Both schemas describe plain JSON, and transform nothing. */
export const operation = <
  const Name extends string,
  Payload extends Schema.Schema.AnyNoContext,
  Success extends Schema.Schema.AnyNoContext,
>(
  name: Name,
  { payload, success, ...rules }: Rules & { readonly payload: Payload; readonly success: Success },
): Rpc.Rpc<Name, Payload, Success, typeof OperationError> =>
  Rpc.make(name, { payload, success, error: OperationError }).annotate(Access, rules) as never;

/** An answer that a type of the domain already describes. The compiler holds the handler to it; no field is dropped. */
export const shaped = <A extends object>(): Schema.Schema<A> => Schema.declare((value): value is A => isRecord(value));
