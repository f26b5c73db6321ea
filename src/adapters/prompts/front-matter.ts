import * as Either from "effect/Either";
import JSON5 from "json5";
import { parse } from "yaml";
import { isRecord } from "../../domain/data.js";

const BLOCK = /(?<!.)\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$/ms;
const FIELD = /^([\w-]+)[ \t]*:(.*)$/s;

const asYaml = (text: string): Record<string, unknown> | undefined => {
  const value: unknown = Either.getOrUndefined(Either.try(() => parse(text, { logLevel: "error", uniqueKeys: false })));
  return isRecord(value) ? value : undefined;
};

/**
 * The fields between a file's opening `---` lines. Much front matter is not quite YAML, such as a description with a
 * colon in it, so a field that does not parse is taken as the text that it is. `metadata` may also be JSON5.
 */
export const frontMatterOf = (text: string): Record<string, unknown> => {
  const block = BLOCK.exec(text)?.[1] ?? "";
  const fields = block.split(/^(?=[\w-]+[ \t]*:)/m).flatMap((source) => {
    const [, key, raw = ""] = FIELD.exec(source) ?? [];
    return key ? [{ key, source, raw: raw.trim() }] : [];
  });
  const parsed: Record<string, unknown> =
    asYaml(block) ?? Object.fromEntries(fields.map(({ key, source, raw }) => [key, asYaml(source)?.[key] ?? raw]));
  const rawOf = (name: string): string | undefined => fields.find(({ key }) => key === name)?.raw;
  const json5 = typeof parsed.metadata === "string" ? parsed.metadata : (rawOf("metadata") ?? "");
  return {
    ...parsed,
    ...(typeof parsed.description === "object" && { description: rawOf("description") }),
    metadata: Either.getOrElse(
      Either.try((): unknown => JSON5.parse(json5)),
      () => parsed.metadata || undefined,
    ),
  };
};
