import { type Command, Option } from "commander";
import { groupAt } from "../../../commander/tree.js";
import type { Invocation } from "../../invocation.js";
import type { Flags } from "./installs-run.js";

const hidden = (flags: string): Option => new Option(flags).hideHelp();

export const addInstallCommands = (program: Command, invocation: Invocation): void => {
  const plugins = groupAt(program, ["plugins"]);
  const run = () => import("./installs-run.js");
  const subcommand = (name: string, description: string): Command =>
    plugins.command(name).description(description).option("--json", "print JSON");
  // Chela asks for no consent to capabilities and has no scanner to overrule, so OpenClaw's flags switch nothing.
  const gated = (command: Command): Command =>
    command
      .option("--acknowledge-install-policy-warning", "go on if the install policy warns")
      .addOption(hidden("--accept-capabilities"))
      .addOption(hidden("--dangerously-force-unsafe-install"));

  gated(subcommand("install", "Install and enable a plugin, without running its install scripts"))
    .argument("<spec>", "an npm package (name, name@1.2.3, name@beta), a tarball or a folder")
    .option("-l, --link", "use the folder where it is, in place of a copy")
    .option("--force", "replace a plugin that has the same id")
    .option("--pin", "keep updates at the version that is installed now")
    .addOption(hidden("--marketplace <source>"))
    .action(async (spec: string, flags: Flags) => (await run()).install(invocation, spec, flags));

  gated(subcommand("update", "Update plugins that came from npm"))
    .argument("[targets...]", "ids, or npm specs to follow from now on")
    .option("--all", "every installed plugin")
    .option("--dry-run", "only say what would change")
    .action(async (targets: string[], flags: Flags) => (await run()).update(invocation, targets, flags));

  subcommand("uninstall", "Remove installed plugins, with their settings")
    .argument("<ids...>")
    .option("--force", "do not ask first")
    .option("--keep-files", "leave the plugin's files on disk")
    .addOption(hidden("--keep-config").implies({ keepFiles: true }))
    .option("--dry-run", "only say what would be removed")
    .action(async (ids: string[], flags: Flags) => (await run()).uninstall(invocation, ids, flags));

  subcommand("enable", "Enable plugins in the config")
    .argument("<ids...>")
    .addOption(hidden("--accept-capabilities"))
    .action(async (ids: string[]) => (await run()).setEnabled(invocation, ids, true));

  subcommand("disable", "Disable plugins in the config")
    .argument("<ids...>")
    .action(async (ids: string[]) => (await run()).setEnabled(invocation, ids, false));
};
