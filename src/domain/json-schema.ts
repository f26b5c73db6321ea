/** Reading a JSON Schema that may be of any shape. */
import * as Either from "effect/Either";
import { getIn } from "./data.js";

/** What a `$ref` points to, if it points into `root`. */
export const localTarget = (root: unknown, ref: unknown): unknown => {
  if (typeof ref !== "string" || !/^#(\/|$)/.test(ref)) return undefined;
  const pointer = Either.getOrElse(
    Either.try(() => decodeURIComponent(ref)),
    () => ref,
  );
  const steps = pointer.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return getIn(root, steps.slice(1));
};

/** `sensitive` is no keyword, but plugins write it. */
export const isSecretSchema = ({ writeOnly, sensitive, format }: Readonly<Record<string, unknown>>): boolean =>
  writeOnly === true || sensitive === true || format === "password";
