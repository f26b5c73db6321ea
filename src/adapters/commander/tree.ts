import type { Command } from "commander";

export const childNamed = (parent: Command, name: string | undefined): Command | undefined =>
  parent.commands.find((child) => name !== undefined && (child.name() === name || child.aliases().includes(name)));

/** The command at `path`. What is missing on the way is added, as a bare group. */
export const groupAt = (program: Command, path: ReadonlyArray<string>): Command =>
  path.reduce(
    (parent, name) => childNamed(parent, name) ?? parent.command(name).description("Commands from plugins"),
    program,
  );

/** Shows a command in help, with nothing behind it. */
export const addPlaceholder = (parent: Command, name: string, description: string): void => {
  if (!childNamed(parent, name)) parent.command(name).description(description);
};
