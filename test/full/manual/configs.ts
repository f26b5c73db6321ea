import { join } from "node:path";
import { Effect, Either } from "effect";
import { configSourceLayer } from "../../../src/adapters/config/layer.js";
import { formatPath } from "../../../src/domain/data.js";
import { excessKeys } from "../../../src/domain/decode.js";
import { ModelConfig, ProviderConfig, readAt } from "../../../src/domain/models/config.js";
import { understand } from "../../../src/layers/config/revision.js";
import { ConfigSource } from "../../../src/services/ports/config-source.js";
import { scratch } from "../../support/scratch.js";

/** A host reads these only when it needs a model. Gives the keys that it would pass over. */
const readProviders = (config) =>
  Object.entries<any>(config.models?.providers ?? {}).flatMap(([id, provider]) => {
    const read = (schema, value, ...path) => {
      Either.getOrThrowWith(readAt(schema, config, ["models", "providers", id, ...path]), (error) => error);
      return excessKeys(schema, value);
    };
    const models = (provider.models ?? []).flatMap(({ id: _, ...row }, at) => read(ModelConfig, row, "models", at));
    return [...read(ProviderConfig, provider), ...models];
  });

/** Reads the text as a host does. It rejects if the host would, and gives what it would warn of or not act on. */
export const configFaults = async (text: string) => {
  const env = Object.fromEntries(Array.from(text.matchAll(/\$\{(\w+)\}/g), ([, name]) => [name, "postgres://db/set"]));
  const source = configSourceLayer({ config: join(scratch({ "chela.json5": text }), "chela.json5"), env });
  const { value, unenforceable, warnings, ignoredKeys } = await ConfigSource.pipe(
    Effect.flatMap(({ read }) => read),
    Effect.flatMap((document) => understand(document, undefined)),
    Effect.provide(source),
    Effect.runPromise,
  );
  return [
    ...[...unenforceable, ...warnings].map(({ message }) => message),
    ...[...ignoredKeys(), ...readProviders(value)].map((path) => `Chela does not act on ${formatPath(path)}.`),
  ];
};
