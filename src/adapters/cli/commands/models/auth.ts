import type { Command } from "commander";
import type { Invocation } from "../../invocation.js";

export const addModelsAuthCommands = (models: Command, invocation: Invocation): void => {
  const actions = () => import("./auth-run.js");
  const auth = models
    .command("auth")
    .description("Sign in to providers, and manage the stored credentials")
    .option("--agent <id>", "whose credentials (default: the default agent's, which serve all)");
  const subcommand = (
    usage: string,
    description: string,
    action: "login" | "list" | "logout" | "pasteKey" | "pasteToken",
  ): Command => {
    const command = auth
      .command(usage)
      .description(description)
      .option("--agent <id>", "whose credentials")
      .option("--json", "print JSON");
    return command.action(async () =>
      (await actions())[action](invocation, command.optsWithGlobals(), command.args[0] ?? ""),
    );
  };
  const paste = (name: string, what: string, action: "pasteKey" | "pasteToken"): Command =>
    subcommand(name, `Store ${what}, from a prompt or standard input`, action)
      .requiredOption("--provider <id>", "the provider, of any kind")
      .option("--profile-id <id>", "the profile (default: <provider>:manual)");

  subcommand("login", "Sign in as the provider's plugin does that", "login")
    .option("--provider <id>", "the provider")
    .option("--method <id>", "which of its ways to sign in")
    .option("--device-code", "the same as --method device-code")
    .option("--profile-id <id>", "store the sign-in under this id")
    .option("--set-default", "make the provider's recommended model the default")
    .option("--force", "first remove the agent's profiles for the provider");
  subcommand("list", "List the stored profiles, without their secrets", "list").option(
    "--provider <id>",
    "only its profiles",
  );
  subcommand("logout <profileId>", "Remove a stored profile", "logout").option("--yes", "do not ask");
  paste("paste-api-key", "an API key", "pasteKey");
  paste("paste-token", "a token", "pasteToken").option("--expires-in <duration>", "such as 365d or 12h");
};
