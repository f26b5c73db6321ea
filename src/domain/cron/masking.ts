import * as Either from "effect/Either";
import { SECRET_PLACEHOLDER } from "../config/redaction.js";
import { formatPath, getIn, isRecord, mapStrings, type Path } from "../data.js";
import { MASK } from "../telemetry/secret-shapes.js";
import { CronError, type CronJob } from "./job.js";

/** Jobs as clients read them, and write them back. */

type Mask = (text: string) => string;

/** Unlike `***`, the placeholder is in nobody's own text, so it can be told whenever and wherever it comes back. */
export const masked = <A>(value: A, maskKnown: Mask): A =>
  mapStrings(value, (text) => {
    const shown = maskKnown(text);
    return shown === text ? text : shown.replaceAll(MASK, SECRET_PLACEHOLDER);
  });

export const hasPlaceholder = (given: unknown): boolean => JSON.stringify(given ?? null).includes(SECRET_PLACEHOLDER);

/** A job or a patch, with the stored text for each that is as it was read. Any other placeholder is refused. */
export const unmasked = (
  given: unknown,
  job: CronJob | undefined,
  maskKnown: Mask,
  path: Path = [],
): Either.Either<unknown, CronError> => {
  if (!hasPlaceholder(given)) return Either.right(given);
  const inner = (key: string | number, child: unknown) => unmasked(child, job, maskKnown, [...path, key]);
  if (Array.isArray(given)) return Either.all(given.map((child, index) => inner(index, child)));
  if (isRecord(given)) {
    const members = Object.entries(given).map(([key, child]) => Either.map(inner(key, child), (value) => [key, value]));
    return Either.map(Either.all(members), (entries) => Object.fromEntries(entries));
  }
  const stored = getIn(job, path);
  if (masked(stored, maskKnown) === given) return Either.right(stored);
  return Either.left(
    new CronError({
      code: "cron_job_invalid",
      message: `The job was refused: ${formatPath(path)} has ${SECRET_PLACEHOLDER} in the place of a secret.`,
      fix: "Write the secret out, or leave that text of the job as it was read.",
    }),
  );
};
