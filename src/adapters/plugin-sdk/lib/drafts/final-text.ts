/** An answer that was cut short with an ellipsis, and the fuller text that a channel may have of it. */

const MIN_KEPT_CHARS = 48;
const MIN_ADDED_CHARS = 24;

/** The text before the ellipsis, if there is enough of it to recognise. */
const stemOf = (text: string): string | undefined => {
  const whole = text.trimEnd();
  const stem = whole.replace(/(\.{3}|…)$/, "").trimEnd();
  return stem !== whole && stem.length >= MIN_KEPT_CHARS ? stem : undefined;
};

export const isPotentialTruncatedFinal = (finalText: string): boolean => stemOf(finalText) !== undefined;

export const selectLongerFinalText = (params: {
  finalText: string;
  candidateTexts: ReadonlyArray<string | undefined>;
}): string | undefined => {
  const stem = stemOf(params.finalText);
  if (stem === undefined) return undefined;
  const continues = (text = ""): boolean => {
    const added = text.slice(stem.length).trimStart();
    return text.startsWith(stem) && added.length >= MIN_ADDED_CHARS && /^[\p{L}\p{N}]/u.test(added);
  };
  return params.candidateTexts.map((text) => text?.trimEnd()).find(continues);
};

export const resolveTranscriptBackedChannelFinalText = async (params: {
  finalText: string;
  resolveCandidateText: () => Promise<string | undefined>;
}): Promise<string> => {
  const { finalText } = params;
  if (!isPotentialTruncatedFinal(finalText)) return finalText;
  return selectLongerFinalText({ finalText, candidateTexts: [await params.resolveCandidateText()] }) ?? finalText;
};
