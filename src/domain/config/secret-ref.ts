import type { SecretRef } from "../contract/values.js";
import { childrenOf, isRecord, type Path } from "../data.js";

const SOURCES: ReadonlyArray<unknown> = ["env", "file", "exec"];
const KEYS = ["source", "provider", "id"];

/** An object with only a known `source`, an `id` and perhaps a `provider`. Whether these are well spelt is not judged. */
export const asSecretRef = (value: unknown): SecretRef | undefined => {
  if (!isRecord(value) || !SOURCES.includes(value.source) || !Object.keys(value).every((key) => KEYS.includes(key))) {
    return undefined;
  }
  const { id, provider = "default" } = value;
  if (typeof id !== "string" || typeof provider !== "string") return undefined;
  return { source: value.source as SecretRef["source"], provider, id };
};

export const findSecretRefs = (value: unknown, path: Path = []): ReadonlyArray<{ path: Path; ref: SecretRef }> => {
  const ref = asSecretRef(value);
  return ref ? [{ path, ref }] : childrenOf(value).flatMap(([key, child]) => findSecretRefs(child, [...path, key]));
};

export const PROVIDER_NAME = /^[a-z][a-z0-9_-]{0,63}$/;

export const SECRET_IDS: Record<SecretRef["source"], RegExp> = {
  env: /^[A-Z][A-Z0-9_]{0,127}$/,
  file: /^(?:value|\/(?:[^~]|~[01])*)$/,
  exec: /^(?!.*\/\.\.?(?:\/|$))[A-Za-z0-9][\w.:/#-]{0,255}$/,
};
