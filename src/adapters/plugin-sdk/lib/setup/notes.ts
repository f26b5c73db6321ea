/** What a wizard says of names that it has looked up. */
import type { WizardPrompter } from "../../../../domain/contract/channel-setup.js";

type Noting = { prompter: Pick<WizardPrompter, "note">; label: string };

const linesOf = (sections: Array<{ title: string; values: string[] }>, unresolved: string[] = []): string =>
  [...sections, { title: "Not found, so kept as given", values: unresolved }]
    .filter(({ values }) => values.length > 0)
    .map(({ title, values }) => `${title}: ${values.join(", ")}`)
    .join("\n");

export const formatResolvedUnresolvedNote = (params: { resolved: string[]; unresolved: string[] }) =>
  linesOf([{ title: "Found", values: params.resolved }], params.unresolved) || undefined;

export const noteChannelLookupSummary = async (
  params: Noting & { resolvedSections: Array<{ title: string; values: string[] }>; unresolved?: string[] },
): Promise<void> => {
  const text = linesOf(params.resolvedSections, params.unresolved);
  if (text) await params.prompter.note(text, params.label);
};

export const noteChannelLookupFailure = ({ prompter, label, error }: Noting & { error: unknown }): Promise<void> =>
  prompter.note(`The look-up failed, so the entries are kept as given. ${String(error)}`, label);

/** A look-up that fails is told of, and gives `fallback`. */
export const resolveGroupAllowlistWithLookupNotes = async <Resolved>(
  params: Noting & { entries: string[]; fallback: Resolved; resolve: () => Promise<Resolved> },
): Promise<Resolved> => {
  try {
    return await params.resolve();
  } catch (error) {
    await noteChannelLookupFailure({ ...params, error });
    await noteChannelLookupSummary({ ...params, resolvedSections: [], unresolved: params.entries });
    return params.fallback;
  }
};
