import type { ChannelConfigSchema } from "../../../../domain/contract/channels.js";
import type { JsonSchemaObject } from "../../../../domain/contract/values.js";
import {
  emptyJsonSchema,
  jsonSchemaParser,
  type Parser,
  parseEmpty,
  type ZodSchemaLike,
  zodJsonSchema,
  zodParser,
} from "./parsers.js";

type Hints = Pick<ChannelConfigSchema, "uiHints">;

const build = (schema: JsonSchemaObject, safeParse: Parser, { uiHints }: Hints = {}): ChannelConfigSchema => ({
  schema,
  ...(uiHints && { uiHints }),
  runtime: { safeParse },
});

/** For a channel that has no settings. */
export const emptyChannelConfigSchema = (): ChannelConfigSchema => build(emptyJsonSchema(), parseEmpty);

/** From a zod schema. The JSON Schema describes the parsed value, unless `jsonSchemaMode` is `input`. */
export const buildChannelConfigSchema = (
  schema: ZodSchemaLike,
  options?: Hints & { jsonSchemaMode?: "input" | "output" },
): ChannelConfigSchema => build(zodJsonSchema(schema, options?.jsonSchemaMode ?? "output"), zodParser(schema), options);

/** From JSON Schema or TypeBox. `runtime` replaces the check. */
export const buildJsonChannelConfigSchema = (
  schema: object,
  options?: Hints & Pick<ChannelConfigSchema, "runtime"> & { cacheKey?: string },
): ChannelConfigSchema => ({
  ...build(schema as JsonSchemaObject, jsonSchemaParser(schema), options),
  ...(options?.runtime && { runtime: options.runtime }),
});
