import type {
  ChannelSetupAdapter,
  ChannelSetupContract,
  ChannelSetupField,
} from "../../../../domain/contract/channel-setup.js";
import { getIn, isRecord } from "../../../../domain/data.js";
import { normalizeStringEntries } from "../coerce/lists.js";

type ValueOf<Field> = Field extends { choices: ReadonlyArray<infer Choice> }
  ? Choice
  : Field extends { kind: infer Kind extends "boolean" | "integer" | "string-list" }
    ? { boolean: boolean; integer: number; "string-list": string[] }[Kind]
    : string;

type InputOf<Fields> = { name?: string } & { [Key in keyof Fields]?: ValueOf<Fields[Key]> };

/** The value as its field wants it, or nothing; and what the field wants, in words. */
const read = (field: ChannelSetupField, given: unknown): readonly [value: unknown, wanted: string] => {
  const text = typeof given === "string" ? given : undefined;
  switch (field.kind) {
    case "string":
      return [text, "text"];
    case "boolean":
      return [typeof given === "boolean" ? given : undefined, "true or false"];
    case "integer": {
      const number = text && /^\+?\d+$/.test(text.trim()) ? Number(text) : given;
      return [Number.isSafeInteger(number) && Number(number) >= 0 ? number : undefined, "a whole number, 0 or more"];
    }
    case "string-list": {
      const isList = Array.isArray(given) && given.every((entry) => typeof entry === "string");
      return [isList ? given : text === undefined ? text : normalizeStringEntries(text.split(",")), "a list of texts"];
    }
    case "choice":
      return [field.choices.find((choice) => choice === given), `one of ${field.choices.join(", ")}`];
  }
};

/** The key under which a command line gives the value of `--some-flag` or `--no-some-flag`. */
export const keyOfFlags = (flags: string): string | undefined =>
  /--(?:no-)?([\w-]+)/.exec(flags)?.[1]?.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

const NAME: ChannelSetupField = { kind: "string", cli: { flags: "--name <name>", description: "" } };

/** A `setupContract`: the adapter sees only input that the fields have accepted. */
export const defineChannelSetupContract = <const Fields extends Record<string, ChannelSetupField>>(
  params: { fields: Fields } & (
    | { adapter: ChannelSetupAdapter<InputOf<Fields>>; legacyAdapter?: never }
    | { adapter?: never; legacyAdapter: ChannelSetupAdapter }
  ),
): ChannelSetupContract => {
  const adapter = (params.adapter ?? params.legacyAdapter) as ChannelSetupAdapter<unknown>;
  const fields = Object.entries<ChannelSetupField>(params.fields).map(([key, field]) => ({ ...field, key }));
  for (const { key, cli } of fields) {
    const odd = [cli.flags, cli.negatedFlags].find((flags) => flags !== undefined && keyOfFlags(flags) !== key);
    if (odd !== undefined) throw new Error(`The set-up field ${key} has the flag "${odd}". Name the two alike.`);
  }

  const parseInput: ChannelSetupContract["parseInput"] = (input) => {
    if (!isRecord(input)) return { ok: false, error: "The set-up input is not an object." };
    const value: Record<string, unknown> = {};
    for (const [key, given] of Object.entries(input).filter(([, one]) => one !== undefined)) {
      const field = key === "name" ? NAME : (getIn(params.fields, [key]) as ChannelSetupField | undefined);
      if (!field) return { ok: false, error: `This channel has no setting named ${key}.` };
      const [parsed, wanted] = read(field, given);
      if (parsed === undefined) return { ok: false, error: `${key} takes ${wanted}.` };
      value[key] = parsed;
    }
    return { ok: true, value };
  };
  const parsing =
    <Params extends { input?: unknown }, Result>(method: (params: Params) => Result) =>
    (given: Params): Result => {
      const parsed = parseInput(given.input ?? {});
      if (!parsed.ok) throw new Error(parsed.error);
      return method.call(adapter, { ...given, input: parsed.value });
    };

  const { resolveAccountId, prepareAccountConfigInput, afterAccountConfigWritten } = adapter;
  return {
    ...adapter,
    kind: "channel-owned",
    metadata: { fields },
    parseInput,
    applyAccountConfig: parsing(adapter.applyAccountConfig),
    validateInput: (given) => {
      const parsed = parseInput(given.input);
      return parsed.ok ? (adapter.validateInput?.({ ...given, input: parsed.value }) ?? null) : parsed.error;
    },
    ...(resolveAccountId && { resolveAccountId: parsing(resolveAccountId) }),
    ...(prepareAccountConfigInput && { prepareAccountConfigInput: parsing(prepareAccountConfigInput) }),
    ...(afterAccountConfigWritten && { afterAccountConfigWritten: parsing(afterAccountConfigWritten) }),
  };
};
