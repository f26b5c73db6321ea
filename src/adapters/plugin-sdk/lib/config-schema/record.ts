import { z } from "zod";

/**
 * A record that can sit in a schema of the plugin's own zod. That one then leads the conversion to JSON Schema, and in
 * 4.4 its context lacks a list that our zod's records add to. What they add concerns numeric keys alone.
 */
export const recordOf = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> => {
  const record = z.record(z.string(), value);
  const describe = record._zod.processJSONSchema;
  record._zod.processJSONSchema = (context, ...rest) => {
    context.deferred ??= [];
    describe?.(context, ...rest);
  };
  return record;
};
