// The texts by which a message, an injection and an answer are known again, in a prompt or in the store.

export const keyOf = (name) => `agent:main:${name}`;

/** `thinkMs` is how long the model takes over its first answer. */
export const saying = (id, session, thinkMs) => `[say ${id} in ${session} for ${thinkMs}]`;

export const readSaying = (text) => {
  const [, id, session, thinkMs] = /\[say (\S+) in (\S+) for (\d+)\]/.exec(text) ?? [];
  return id && { id, session, thinkMs: Number(thinkMs) };
};

export const note = (id) => `[note ${id}]`;

export const readNotes = (text) => [...text.matchAll(/\[note ([\w-]+)\]/g)].map(([, id]) => id);

/** An attempt is one taking up of a message, as the model sees it. Its name is also the id of its tool call. */
export const attemptAt = (id, serial) => `${id}_${serial}`;

export const messageOf = (attempt) => attempt.split("_")[0];

/** It repeats the injections that the prompt had, so the transcript shows which turn used each up. */
export const answer = (attempt, notes) => [`[answer ${attempt}]`, ...notes.map(note)].join(" ");

export const readAnswer = (text) => /\[answer ([\w-]+)\]/.exec(text)?.[1];
