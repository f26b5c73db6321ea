import { findHost } from "../host.js";

const PROGRAM = /^(?:(?:pnpm|npm|bunx|npx)\s+)?openclaw\b/;

/** Adds the environment's container, or else its profile, to an `openclaw` command that is shown to the user. */
export const formatCliCommand = (
  command: string,
  env: Record<string, string | undefined> = findHost()?.env ?? process.env,
): string => {
  const container = env.OPENCLAW_CONTAINER_HINT?.trim() ?? "";
  const profile = env.OPENCLAW_PROFILE?.trim() ?? "";
  const words = command
    .replace(PROGRAM, "")
    .trim()
    .split(/[\s=]+/);
  const adding = (option: string): string => command.replace(PROGRAM, `$& ${option}`);
  // The names are checked because the user will paste the result into a shell.
  if (/^[a-z\d][\w.-]{0,127}$/i.test(container)) {
    return words.includes("--container") || words[0] === "update" ? command : adding(`--container ${container}`);
  }
  const named = /^[a-z\d][\w-]{0,63}$/i.test(profile) && profile.toLowerCase() !== "default";
  return named && !words.includes("--profile") && !words.includes("--dev") ? adding(`--profile ${profile}`) : command;
};
