/** What a Claude model does with the thinking blocks of earlier turns. */
import type { Open } from "../../../../../domain/contract/values.js";
import { normalizeLowercaseStringOrEmpty } from "../../coerce/strings.js";

const release = (names: string): RegExp => new RegExp(`(?:^|[^a-z0-9])claude-(?:${names})(?:$|[^a-z0-9])`);

const ANY_CLAUDE = /(?:^|[^a-z0-9])claude-/;
const KEEPS_THINKING = release("opus-4-[5-8]|sonnet-4-6|(?:opus|sonnet|fable|mythos)-5|mythos-preview");
const BINDS_PREFIX = release("opus-5-5|fable-5-1");

/** A deployment may have any name, and say in `canonicalModelId` which model it is. */
const identity = (modelId?: string, model?: Open): string =>
  (
    normalizeLowercaseStringOrEmpty(model?.params?.canonicalModelId) || normalizeLowercaseStringOrEmpty(modelId)
  ).replace(/[._\s]+/g, "-");

export const dropsThinking = (modelId?: string, model?: Open): boolean => {
  const id = identity(modelId, model);
  return ANY_CLAUDE.test(id) && !KEEPS_THINKING.test(id);
};

/** Such a model ties its thinking to all that came before it, so earlier turns may only be added to. */
export const bindsThinkingPrefix = (modelId?: string, model?: Open): boolean =>
  BINDS_PREFIX.test(identity(modelId, model));
