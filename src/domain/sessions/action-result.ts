import { boundedJsonIssue } from "../bounded-json.js";
import type { JsonValue } from "../contract/values.js";
import { getIn } from "../data.js";
import { boolean, either, only, optional, type Shape, string, text } from "../shape.js";

export type ActionResult =
  | { readonly ok: true; readonly result?: JsonValue; readonly reply?: JsonValue; readonly continueAgent?: boolean }
  | { readonly ok: false; readonly error: string; readonly code?: string; readonly details?: JsonValue };

const flag = optional(boolean);
const json = optional(boundedJsonIssue);

/** What a session action's handler may give. */
export const actionResultShape: Shape = optional(
  either(
    (value) => getIn(value, ["ok"]) === false,
    only({ ok: flag, error: text, code: optional(string), details: json }),
    only({ ok: flag, result: json, reply: json, continueAgent: flag }),
  ),
);
