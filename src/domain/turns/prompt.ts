import type { PromptBuildResult } from "../contract/hooks.js";
import { isText } from "../data.js";

export const paragraphs = (...parts: ReadonlyArray<unknown>): string => parts.filter(isText).join("\n\n");

/** Puts what plugins add around both prompts. Text before and text after each keep the order of `additions`. */
export const assemble = (
  given: { readonly prompt: string; readonly systemPrompt: string },
  additions: ReadonlyArray<PromptBuildResult | undefined>,
): { readonly prompt: string; readonly systemPrompt: string } => {
  const all = (key: keyof PromptBuildResult): ReadonlyArray<unknown> => additions.map((added) => added?.[key]);
  return {
    prompt: paragraphs(...all("prependContext"), given.prompt, ...all("appendContext")),
    systemPrompt: paragraphs(
      ...all("prependSystemContext"),
      all("systemPrompt").find(isText) ?? given.systemPrompt,
      ...all("appendSystemContext"),
    ),
  };
};
