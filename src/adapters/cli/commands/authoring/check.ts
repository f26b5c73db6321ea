import type { Command } from "commander";
import { groupAt } from "../../../commander/tree.js";
import type { Invocation } from "../../invocation.js";
import type { Flags } from "./check-run.js";

export const addCheckCommand = (program: Command, invocation: Invocation): void => {
  groupAt(program, ["plugins"])
    .command("check")
    .description("Check a plugin's package, registrations and life cycle, in a process of its own")
    .argument("<spec>", "a folder, a tarball or an npm package (name, name@1.2.3, name@beta)")
    .option("--plugin-config <json>", "the plugin's config, or - to read it from standard input")
    .option("--exercise", "also run its tools, hooks and context engines, on made-up input")
    .option("--worker-profile <json>", "also provision and destroy workers, with these settings")
    .option("--target <release>", "say what this OpenClaw release, such as 2026.9, would drop or refuse")
    .option("--seed <number>", "repeat the made-up input of an earlier run")
    .option("--timeout <seconds>", "how long one step may take", "30")
    .option("--json", "print JSON")
    .option("--junit [file]", "print JUnit XML, or write it to a file")
    .action(async (spec: string, flags: Flags) => (await import("./check-run.js")).check(invocation, spec, flags));
};
