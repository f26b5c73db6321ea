/** Where a manifest says that a plugin's config holds secrets. */
import { childrenOf, expandPattern, getIn, isRecord, type Path } from "../data.js";
import { isSecretSchema, localTarget } from "../json-schema.js";
import type { Manifest } from "../plugins/manifest.js";

export const hintedSecrets = (uiHints: unknown, config: unknown): ReadonlyArray<Path> =>
  childrenOf(uiHints)
    .filter(([, hint]) => getIn(hint, ["sensitive"]) === true)
    .flatMap(([pattern]) => expandPattern(config, String(pattern).replaceAll("[]", ".*")));

/** The fields that a manifest marks as secret, by its `secretInputs` or by a form hint. */
export const secretFields = ({ configContracts, uiHints }: Manifest, config: unknown): ReadonlyArray<Path> => [
  ...(configContracts?.secretInputs?.paths ?? []).flatMap(({ path }) => (path ? expandPattern(config, path) : [])),
  ...hintedSecrets(uiHints, config),
];

const valuesOf = (group: unknown): ReadonlyArray<unknown> => childrenOf(group).map(([, member]) => member);

/** Every branch of a union counts, and every pattern for a key that is not named, so it errs towards secret. */
export const schemaSecrets = (root: unknown, config: unknown): ReadonlyArray<Path> => {
  const visit = (schemas: ReadonlyArray<unknown>, value: unknown, path: Path): ReadonlyArray<Path> => {
    const all = new Set(schemas.filter(isRecord));
    for (const { $ref, allOf, anyOf, oneOf, then, else: otherwise, dependentSchemas } of all) {
      const others = [
        localTarget(root, $ref),
        then,
        otherwise,
        ...[allOf, anyOf, oneOf, dependentSchemas].flatMap(valuesOf),
      ];
      for (const other of others.filter(isRecord)) all.add(other);
    }
    if ([...all].some(isSecretSchema)) return [path];
    return childrenOf(all.size > 0 ? value : undefined).flatMap(([key, child]) => {
      const inner = [...all].flatMap(({ properties, patternProperties, additionalProperties, items, prefixItems }) =>
        typeof key === "number"
          ? [items, getIn(items, [key]), getIn(prefixItems, [key])]
          : (getIn(properties, [key]) ?? [additionalProperties, ...valuesOf(patternProperties)]),
      );
      return visit(inner, child, [...path, key]);
    });
  };
  return visit([root], config, []);
};

export const markedSecrets = (manifest: Manifest, config: unknown): ReadonlyArray<Path> => [
  ...secretFields(manifest, config),
  ...schemaSecrets(manifest.configSchema, config),
];
