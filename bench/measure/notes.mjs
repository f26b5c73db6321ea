import { startProgram } from "../hosts/program.mjs";

/** It fails unless an edit has only that note's changed chunk embedded, and a restart none. */
export const measureNotes = async ({ node, notes }) => {
  console.error("Measuring notes");
  const program = await startProgram("notes.mjs", [String(notes)], node);
  const figures = await program.ask();
  await program.stop();
  return figures;
};
