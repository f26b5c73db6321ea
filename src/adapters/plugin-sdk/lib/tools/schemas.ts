/** Optional arguments that channels add to the message tool. */
import type { TOptional, TUnsafe } from "typebox";
import { asTypebox, optional } from "./typebox-marks.js";

type Options = { description?: string } & Partial<
  Record<"minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", number>
>;

const numberSchema =
  (base: object, kind: string) =>
  (options?: Options): TOptional<TUnsafe<number>> =>
    optional(asTypebox<number>({ ...base, ...options }, kind));

export const optionalFiniteNumberSchema = numberSchema({ type: "number" }, "Number");
export const optionalNonNegativeIntegerSchema = numberSchema({ type: "integer", minimum: 0 }, "Integer");
export const optionalPositiveIntegerSchema = numberSchema({ type: "integer", minimum: 1 }, "Integer");

export const createMessageToolButtonsSchema = (): TOptional<TUnsafe<unknown[][]>> => {
  const style = { type: "string", enum: ["danger", "success", "primary"] };
  const properties = { text: { type: "string" }, callback_data: { type: "string" }, style };
  const row = { type: "array", items: { type: "object", required: ["text", "callback_data"], properties } };
  return optional(asTypebox({ type: "array", items: row, description: "Buttons, as a list of rows." }, "Array"));
};

export const createMessageToolCardSchema = (): TOptional<TUnsafe<object>> => {
  const description = "A card, in the channel's own format.";
  return optional(asTypebox({ type: "object", properties: {}, additionalProperties: true, description }, "Object"));
};
