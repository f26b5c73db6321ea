/** What counts as a note. Discovery asks too, to learn whether this plugin has anything to search. */

const FOR_THE_PROMPT = /^(AGENTS|SOUL|TOOLS|IDENTITY|USER|BOOTSTRAP|HEARTBEAT)\.md$/;

/** `atTop` is for a name in the workspace itself. */
export const isNoteName = (name: string, atTop: boolean): boolean =>
  /^[^.].*\.md$/is.test(name) && !(atTop && FOR_THE_PROMPT.test(name));

export const mayHoldNotes = (folder: string, atTop: boolean): boolean =>
  !folder.startsWith(".") && folder !== "node_modules" && !(atTop && folder === "skills");
