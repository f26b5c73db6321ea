/** A config as an editor may see it, and the way back. Both work on the config as it is written. */
import * as Either from "effect/Either";
import { childrenOf, getIn, type Issue, isRecord, type Path, sameData, startsWith } from "../data.js";
import { withoutReferences } from "./env-references.js";
import { SECRET_KEY, SECRET_PLACEHOLDER } from "./redaction.js";
import { asSecretRef } from "./secret-ref.js";

/** To hide too much costs less here than in a log, so more names count. */
const PASSWORD_KEY = /(secret|pass(word|phrase|wd|code)|pwd)$|^(pass|pin)$/i;
const OTHER_SECRET_KEY = /(aes|app|auth|encrypt|encryption|license|master|secret|signing)key$|^(auth|bearer|jwt)$/i;
const SECRET_HEADER = /auth|key|token|secret|password|credential|cookie|signature/i;
const TOKEN_AS_USER = /https?:\/\/[^\s/:@]+:?@/i;
const BARE_SCHEME = /^((Bearer|Basic|Bot|Token) )?$/i;
/** A shorter key that holds a known secret is likelier to be a word. */
const SHORTEST_SECRET_KEY = 16;

const isSecretName = (path: Path): boolean =>
  path.some((key, at) => {
    if (typeof key === "number") return false;
    if (/(headers|^env)$/i.test(String(path[at - 1])) && SECRET_HEADER.test(key)) return true;
    // A section called `auth` has settings in it that are no secret.
    return SECRET_KEY.test(key) || PASSWORD_KEY.test(key) || (at === path.length - 1 && OTHER_SECRET_KEY.test(key));
  });

/**
 * Hides what stands under a `marked` path or a name that looks secret, and each text in which `redact` finds something.
 * A `${NAME}` reference or a `SecretRef` only says where a secret is, so it stays.
 */
export const maskSecrets = (
  config: unknown,
  marked: ReadonlyArray<Path>,
  redact: (text: string) => string,
): unknown => {
  const tells = (text: string): boolean => redact(text) !== text;
  const mask = (value: unknown, path: Path, inReference: boolean): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => mask(item, [...path, index], false));
    if (isRecord(value)) {
      if (Object.keys(value).some((key) => key.length >= SHORTEST_SECRET_KEY && tells(key))) return SECRET_PLACEHOLDER;
      const isReference = asSecretRef(value) !== undefined;
      return Object.fromEntries(
        childrenOf(value).map(([key, child]) => [key, mask(child, [...path, key], isReference)]),
      );
    }
    const isMarked = marked.some((start) => startsWith(path, start));
    // `maxTokens` is no secret, so a number's name has to be plainer.
    if (typeof value === "number")
      return isMarked || PASSWORD_KEY.test(String(path.at(-1))) ? SECRET_PLACEHOLDER : value;
    if (typeof value !== "string") return value;
    const literal = withoutReferences(value);
    if (BARE_SCHEME.test(literal)) return value;
    const isSecret = !inReference && (isMarked || isSecretName(path));
    const hasUser = TOKEN_AS_USER.test(literal === value ? value : withoutReferences(value, "/"));
    return isSecret || hasUser || tells(literal) ? SECRET_PLACEHOLDER : value;
  };
  return mask(config, [], false);
};

const hasPlaceholder = (value: unknown): boolean =>
  typeof value === "string"
    ? value.includes(SECRET_PLACEHOLDER)
    : childrenOf(value).some(([, child]) => hasPlaceholder(child));

/**
 * For each item of `given` that holds a placeholder, the item of `shown` that it came from. Items are told apart by what
 * could be seen of them, and one may have been edited where it stood. Anything else would be a guess.
 */
const traceItems = (given: ReadonlyArray<unknown>, shown: ReadonlyArray<unknown>): Map<number, number> | undefined => {
  const holders = (list: ReadonlyArray<unknown>) => [...list.keys()].filter((index) => hasPlaceholder(list[index]));
  const [now, before] = [holders(given), holders(shown)];
  const sources = new Map<number, number>();
  for (const index of now) {
    const twins = now.filter((other) => sameData(given[other], given[index]));
    const originals = before.filter((other) => sameData(shown[other], given[index]));
    if (twins.length === originals.length) sources.set(index, originals[twins.indexOf(index)] as number);
  }
  const edited = now.filter((index) => !sources.has(index));
  const spare = before.filter((index) => ![...sources.values()].includes(index));
  if (edited.length > 0 && (edited.length > 1 || !sameData(edited, spare))) return undefined;
  for (const index of edited) sources.set(index, index);
  const order = now.map((index) => sources.get(index) as number);
  return order.every((source, at) => source > (order[at - 1] ?? -1)) ? sources : undefined;
};

/** `given` with the `stored` secret wherever it has a placeholder. `shown` is `stored`, masked. */
export const restoreSecrets = (
  given: unknown,
  shown: unknown,
  stored: unknown,
): Either.Either<unknown, ReadonlyArray<Issue>> => {
  const issues: Issue[] = [];
  const refuse = (path: Path, message: string): void => void issues.push({ path, message });
  const restore = (value: unknown, path: Path, from: Path): unknown => {
    if (!hasPlaceholder(value)) return value;
    const seen = getIn(shown, from);
    if (sameData(value, seen)) return getIn(stored, from);
    if (isRecord(value)) {
      return Object.fromEntries(
        childrenOf(value).map(([key, child]) => [key, restore(child, [...path, key], [...from, key])]),
      );
    }
    if (!Array.isArray(value))
      return refuse(path, "has a placeholder that stands for no stored secret: type the value");
    const sources = traceItems(value, Array.isArray(seen) ? seen : []);
    if (sources)
      return value.map((item, index) => restore(item, [...path, index], [...from, sources.get(index) ?? -1]));
    return refuse(
      path,
      "has changed too much to tell which hidden secret belongs to which item: change one item at a time and keep their order, or type the secrets again",
    );
  };
  const restored = restore(given, [], []);
  return issues.length > 0 ? Either.left(issues) : Either.right(restored);
};

/** Where an edit has put a kept secret into a place that would show it. `shownNext` is the restored config, masked. */
export const exposures = (given: unknown, shownNext: unknown, path: Path = []): ReadonlyArray<Issue> => {
  if (shownNext === SECRET_PLACEHOLDER) return [];
  if (given === SECRET_PLACEHOLDER) return [{ path, message: "would no longer be hidden there: type the value" }];
  return childrenOf(given).flatMap(([key, child]) => exposures(child, getIn(shownNext, [key]), [...path, key]));
};
