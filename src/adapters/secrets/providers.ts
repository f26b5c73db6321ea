import * as Either from "effect/Either";
import { PROVIDER_NAME, SECRET_IDS } from "../../domain/config/secret-ref.js";
import type { SecretRef } from "../../domain/contract/values.js";
import { formatPath, getIn, isRecord, isText } from "../../domain/data.js";

/** Why a reference has no value. `reason` completes a sentence, and shows no secret and no output. */
export interface Refusal {
  readonly reason: string;
  readonly fix: string;
}

export const refuse = (reason: string, fix: string): Either.Either<never, Refusal> => Either.left({ reason, fix });

export interface EnvProvider {
  readonly source: "env";
  readonly allowlist?: ReadonlyArray<string>;
}

export interface FileProvider {
  readonly source: "file";
  readonly path: string;
  readonly mode?: "json" | "singleValue";
  readonly timeoutMs?: number;
  readonly maxBytes?: number;
  readonly allowInsecurePath?: boolean;
}

export interface ExecProvider {
  readonly source: "exec";
  readonly command: string;
  readonly args?: ReadonlyArray<string>;
  readonly timeoutMs?: number;
  readonly noOutputTimeoutMs?: number;
  readonly maxOutputBytes?: number;
  readonly jsonOnly?: boolean;
  readonly env?: Readonly<Record<string, string>>;
  readonly passEnv?: ReadonlyArray<string>;
  readonly trustedDirs?: ReadonlyArray<string>;
  readonly allowInsecurePath?: boolean;
  readonly allowSymlinkCommand?: boolean;
}

type Provider = EnvProvider | FileProvider | ExecProvider;

export type Named<P> = P & { readonly alias: string };

export const DEFAULT_TIMEOUT_MS = 5000;
export const DEFAULT_MAX_BYTES = 1024 * 1024;

type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

const isArgument = (value: unknown) => typeof value === "string" && !value.includes("\0");
const optional = (expected: string, holds: Rule[1]): Rule => [expected, (value) => value === undefined || holds(value)];
const path: Rule = ["a path", (value) => isText(value) && isArgument(value)];
const flag = optional("true or false", (value) => typeof value === "boolean");
const count = optional("a whole number above 0", (value) => Number.isInteger(value) && (value as number) > 0);
const strings = optional("a list of strings", (value) => Array.isArray(value) && value.every(isArgument));

const SETTINGS: { [P in Provider as P["source"]]: Record<Exclude<keyof P, "source">, Rule> } = {
  env: { allowlist: strings },
  file: {
    path,
    mode: optional('"json" or "singleValue"', (value) => value === "json" || value === "singleValue"),
    timeoutMs: count,
    maxBytes: count,
    allowInsecurePath: flag,
  },
  exec: {
    command: path,
    args: strings,
    timeoutMs: count,
    noOutputTimeoutMs: count,
    maxOutputBytes: count,
    jsonOnly: flag,
    env: optional("an object of strings", (value) => isRecord(value) && Object.entries(value).flat().every(isArgument)),
    passEnv: strings,
    trustedDirs: strings,
    allowInsecurePath: flag,
    allowSymlinkCommand: flag,
  },
};

const IDS: Record<SecretRef["source"], string> = {
  env: "a variable's name: a capital, then up to 127 capitals, digits and _",
  file: 'a JSON pointer such as "/service/key", or "value"',
  exec: 'up to 256 letters, digits and ._:/#-, starting with a letter or digit, with no "." or ".." segment',
};

export const checkSpelling = ({ source, provider, id }: SecretRef): Either.Either<void, Refusal> => {
  if (!SECRET_IDS[source].test(id)) return refuse("its id is not valid", `Make the id ${IDS[source]}.`);
  if (PROVIDER_NAME.test(provider)) return Either.void;
  return refuse(
    "its provider's name is not valid",
    "Use a small letter, then up to 63 small letters, digits, _ and -.",
  );
};

/** An unknown setting is refused, since a misspelt `allowlist` or `trustedDirs` would restrict nothing. */
const checkSettings = (alias: string, entry: Record<string, unknown>): Either.Either<Named<Provider>, Refusal> => {
  const at = (key: string) => formatPath(["secrets", "providers", alias, key]);
  if (entry.pluginIntegration !== undefined) {
    return refuse(`${at("pluginIntegration")} is not supported`, "Give the provider the resolver's `command` instead.");
  }
  const rules: Record<string, Rule> = SETTINGS[entry.source as Provider["source"]];
  const unknown = Object.keys(entry).find((key) => key !== "source" && !Object.hasOwn(rules, key));
  if (unknown !== undefined) {
    return refuse(`${at(unknown)} is not a setting`, `Use only ${Object.keys(rules).join(", ")}.`);
  }
  for (const [key, [expected, holds]] of Object.entries(rules)) {
    if (!holds(entry[key])) return refuse(`${at(key)} is not ${expected}`, `Set it to ${expected}.`);
  }
  return Either.right({ ...(entry as unknown as Provider), alias });
};

/** `default` means the provider of that name if it has the reference's source, else the one in `secrets.defaults`. */
export const findProvider = (
  { source, provider }: SecretRef,
  section: unknown,
): Either.Either<Named<Provider>, Refusal> => {
  const entries = getIn(section, ["providers"]) ?? {};
  const defaults = getIn(section, ["defaults"]) ?? {};
  const fallback = getIn(defaults, [source]) ?? "default";
  if (![section ?? {}, entries, defaults].every(isRecord) || typeof fallback !== "string") {
    return refuse(
      "the `secrets` block has the wrong shape",
      "Write { providers: { name: {...} }, defaults: { env: name } }.",
    );
  }
  const sourceOf = (alias: string) => getIn(entries, [alias, "source"]);
  const alias = provider === "default" && sourceOf(provider) !== source ? fallback : provider;
  const entry = getIn(entries, [alias]);
  if (isRecord(entry) && entry.source === source) return checkSettings(alias, entry);

  const unclaimed = entry === undefined || ["file", "exec", "store"].includes(sourceOf(alias) as string);
  if (source === "env" && alias === fallback && unclaimed) return Either.right({ source, alias });
  const at = formatPath(["secrets", "providers", alias]);
  return refuse(
    entry === undefined ? `${at} is not defined` : `${at} does not have source "${source}"`,
    `Define ${at} with source: "${source}", or name another provider.`,
  );
};
