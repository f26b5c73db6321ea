import { spawn } from "node:child_process";

/** No browser here would be in front of the user. */
export const isRemote = ({ env, platform } = process): boolean =>
  ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "REMOTE_CONTAINERS", "CODESPACES"].some((name) => env[name]) ||
  (platform === "linux" && !env.DISPLAY && !env.WAYLAND_DISPLAY);

const OPENERS: Readonly<Record<string, [string, ...string[]]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Only a web address is handed to the system, which would run anything else. */
export const openBrowser = (url: string): void => {
  const [program, ...args] = OPENERS[process.platform] ?? ["xdg-open"];
  if (!/^https?:\/\//i.test(url)) return;
  // The address has been printed, so a missing program is no loss.
  spawn(program, [...args, url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
};
