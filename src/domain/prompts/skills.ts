import * as Either from "effect/Either";
import { getIn, isRecord, isText } from "../data.js";
import { PRODUCT_NAMES } from "../plugins/manifest.js";
import { plainLine } from "../text.js";
import type { SkillSettings } from "./settings.js";

export const SKILL_TOOL = "read_skill";
export const SKILL_FILE = "SKILL.md";
export const DEFAULT_SKILLS_CHARS = 18_000;
const MAX_NAME_CHARS = 128;
const MAX_DESCRIPTION_CHARS = 1_024;

/** A folder with a `SKILL.md`, as it was found. */
export interface SkillFolder {
  readonly dir: string;
  readonly folderName: string;
  readonly frontMatter: Readonly<Record<string, unknown>>;
}

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly dir: string;
  /** Its key under `skills.entries`. */
  readonly key: string;
  readonly isForModel: boolean;
  /** `metadata.openclaw`. */
  readonly gates: unknown;
}

const lineOf = (value: unknown): string =>
  ["string", "number"].includes(typeof value) ? plainLine(String(value)) : "";
const isYes = (value: unknown): boolean => /^(true|yes|on|1)$/i.test(String(value));
const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;

/** People write a list of one as a word, and several as one line with commas. */
const listOf = (value: unknown): ReadonlyArray<string> =>
  (typeof value === "string" ? value.split(",") : [value].flat()).filter(isText).map((item) => item.trim());

/** The skill, or what is wrong with it. */
export const skillOf = ({ dir, folderName, frontMatter }: SkillFolder): Either.Either<Skill, string> => {
  const name = lineOf(frontMatter.name) || plainLine(folderName);
  const description = clip(lineOf(frontMatter.description), MAX_DESCRIPTION_CHARS);
  const metadata = frontMatter.metadata ?? {};
  if (!description) return Either.left("Its front matter has no description.");
  if (name.length > MAX_NAME_CHARS) return Either.left(`Its name is over ${MAX_NAME_CHARS} characters.`);
  // It may hold requirements, so it cannot just be passed over.
  if (!isRecord(metadata)) return Either.left("Its metadata is neither a YAML mapping nor a JSON5 object.");
  const gates = PRODUCT_NAMES.map((product) => metadata[product]).find(isRecord);
  const key = lineOf(gates?.skillKey) || name;
  return Either.right({
    name,
    description,
    dir,
    key,
    gates,
    isForModel: !isYes(frontMatter["disable-model-invocation"]),
  });
};

interface Machine {
  readonly platform: string;
  readonly hasProgram: (name: string) => boolean;
  readonly variables: Readonly<Record<string, string | undefined>>;
  readonly config: unknown;
}

/** What the skill needs and this host lacks. */
export const unmetNeeds = (
  { key, gates }: Skill,
  settings: SkillSettings | undefined,
  machine: Machine,
): ReadonlyArray<string> => {
  const systems = listOf(getIn(gates, ["os"]));
  if (systems.length > 0 && !systems.includes(machine.platform)) return [`the system ${systems.join(" or ")}`];
  if (isYes(getIn(gates, ["always"]))) return [];
  const required = (kind: string) => listOf(getIn(gates, ["requires", kind]));
  const entry = getIn(settings, ["entries", key]);
  const hasVariable = (name: string): boolean =>
    Boolean(
      getIn(machine.variables, [name]) ||
        getIn(entry, ["env", name]) ||
        (name === getIn(gates, ["primaryEnv"]) && getIn(entry, ["apiKey"])),
    );
  const anyOf = required("anyBins");
  return [
    ...required("bins").flatMap((name) => (machine.hasProgram(name) ? [] : `the program ${name}`)),
    ...(anyOf.length === 0 || anyOf.some(machine.hasProgram) ? [] : [`the program ${anyOf.join(" or ")}`]),
    ...required("env").flatMap((name) => (hasVariable(name) ? [] : `the variable ${name}`)),
    ...required("config").flatMap((path) => (getIn(machine.config, path.split(".")) ? [] : `the setting ${path}`)),
  ];
};

const OPENING = `# Skills\n\nA skill is a set of instructions for one kind of task. When a task fits one of these, call ${SKILL_TOOL} with its name before you start, and follow what it says.\n`;

/** Within `limit` characters. Descriptions are shortened first, and only then are skills left out. */
export const skillsSection = (
  skills: ReadonlyArray<Pick<Skill, "name" | "description">>,
  limit: number,
): { readonly text: string; readonly isCut: boolean } => {
  const render = (lines: ReadonlyArray<string>): string => (lines.length > 0 ? [OPENING, ...lines].join("\n") : "");
  const whole = render(skills.map(({ name, description }) => `- ${name}: ${description}`));
  if (whole.length <= limit) return { text: whole, isCut: false };
  let left = limit - OPENING.length;
  const kept = skills.filter(({ name }) => {
    const cost = `\n- ${name}`.length;
    if (cost > left) return false;
    left -= cost;
    return true;
  });
  const share = Math.floor(left / kept.length) - ": ".length;
  const lines = kept.map(({ name, description }) =>
    share > 1 ? `- ${name}: ${clip(description, share)}` : `- ${name}`,
  );
  return { text: render(lines), isCut: true };
};
