import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { user } from "../../support/cli.js";
import { writePlugin } from "../../support/host.js";

/** An author with the plugin `lab` in a folder, and a temporary folder that only the check uses. */
export const author = (plugin: any = {}) => {
  const me = user();
  const dir = writePlugin(me.home, "lab", plugin);
  const temp = join(me.home, "temp");
  mkdirSync(temp);
  const env = { TMPDIR: temp, PATH: process.env.PATH };
  return {
    ...me,
    dir,
    env,
    leftInTemp: () => readdirSync(temp).filter((name) => name.startsWith("chela")),
    check: (...flags: string[]) => me.chela(["plugins", "check", dir, ...flags], { env }),
  };
};

export const codes = ({ json }, level: string) =>
  json.findings.filter((finding) => finding.level === level).map(({ code }) => code);

export const TOOL = `const tool = (name, execute = async () => ({ content: [{ type: "text", text: "ok" }] })) =>
  ({ name, label: name, description: "A tool", parameters: { type: "object", properties: {} }, execute });`;
