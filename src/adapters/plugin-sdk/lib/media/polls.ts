import { clampInt } from "../coerce/bounds.js";
import { normalizeTrimmedStringList } from "../coerce/lists.js";
import { asFiniteNumber } from "../coerce/numbers.js";

export interface PollInput {
  question: string;
  options: string[];
  maxSelections?: number;
  durationSeconds?: number;
  durationHours?: number;
}

export type NormalizedPollInput = PollInput & { maxSelections: number };

const invalid = (rule: string): Error => Object.assign(new Error(`A poll ${rule}.`), { code: "poll_invalid" });

const countOf = (input: PollInput, key: "maxSelections" | "durationSeconds" | "durationHours"): number | undefined => {
  const value = asFiniteNumber(input[key]);
  if (value !== undefined && value < 1) throw invalid(`needs a ${key} of at least 1`);
  return value && Math.floor(value);
};

export const normalizePollInput = (
  input: PollInput,
  { maxOptions }: { maxOptions?: number } = {},
): NormalizedPollInput => {
  const question = input.question.trim();
  const options = normalizeTrimmedStringList(input.options);
  const maxSelections = countOf(input, "maxSelections") ?? 1;
  const [durationSeconds, durationHours] = [countOf(input, "durationSeconds"), countOf(input, "durationHours")];
  if (question === "") throw invalid("needs a question");
  if (options.length < 2) throw invalid("needs at least 2 options");
  if (options.length > (maxOptions ?? options.length)) throw invalid(`takes at most ${maxOptions} options here`);
  if (maxSelections > options.length) throw invalid("cannot allow more selections than it has options");
  if (durationSeconds && durationHours) throw invalid("takes durationSeconds or durationHours, not both");
  return { question, options, maxSelections, durationSeconds, durationHours };
};

export const normalizePollDurationHours = (
  value: number | undefined,
  { defaultHours, maxHours }: { defaultHours: number; maxHours: number },
): number => clampInt(asFiniteNumber(value) ?? defaultHours, 1, maxHours);
