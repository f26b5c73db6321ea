import { type Command, Option } from "commander";
import { groupAt } from "../../../commander/tree.js";
import type { Invocation } from "../../invocation.js";
import { withListenFlags } from "../../listen-flags.js";
import type { ProjectFlags } from "./build.js";
import type { DevFlags } from "./dev.js";
import type { InitFlags } from "./init.js";

const withProjectFlags = (command: Command): Command =>
  command
    .option("--root <path>", "the plugin's folder", ".")
    .option("--entry <path>", "the entry, relative to that folder (default: the first in package.json)");

export const addAuthoringCommands = (program: Command, invocation: Invocation): void => {
  const plugins = groupAt(program, ["plugins"]);

  plugins
    .command("init")
    .description("Start a plugin: a TypeScript project with tests")
    .argument("<id>")
    .option("--directory <path>", "where (default: a folder named after the id)")
    .option("--name <name>", "the name that people see (default: from the id)")
    .addOption(new Option("--type <type>", "its kind").choices(["tool", "provider", "feature"]).default("tool"))
    .option("--chela <spec>", "what npm installs Chela from (default: a copy of this one, kept in the project)")
    .option("--force", "write into a folder that is not empty, over files of the same name")
    .action(async (id: string, flags: InitFlags) => (await import("./init.js")).initPlugin(id, flags, invocation));

  withProjectFlags(plugins.command("build"))
    .description("Write a tool plugin's manifest from its entry")
    .option("--check", "write nothing, and fail if the manifest or package.json is stale")
    .action(async (flags: ProjectFlags) => (await import("./build.js")).buildPlugin(flags, invocation));

  withProjectFlags(plugins.command("validate"))
    .description("Check that a plugin's manifest, package and code agree")
    .option("--json", "print JSON")
    .action(async (flags: ProjectFlags) => (await import("./build.js")).validatePlugin(flags, invocation));

  withListenFlags(plugins.command("dev"), "a free one")
    .description("Serve a plugin from its source, and reload it on save")
    .argument("[dir]", "the plugin's folder", ".")
    .option("--plugin-config <json>", "the plugin's settings")
    .option("--state-dir <path>", "keep state here (default: a scratch folder)")
    .option("--verbose", "log at the debug level")
    .action(async (dir: string, flags: DevFlags) => (await import("./dev.js")).developPlugin(dir, flags, invocation));
};
