import { delimiter, isAbsolute, join } from "node:path";
import type { ChannelSetupWizardStatus } from "../../../../domain/contract/channel-setup.js";
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { currentEnv, resolveRequiredHomeDir, resolveUserPath } from "../files/home.js";
import { isProgram } from "../files/programs.js";

const onPath = (name: string): string[] => {
  const { PATH = "", PATHEXT = "" } = currentEnv();
  const folders = PATH.split(delimiter).filter(isAbsolute);
  return folders.flatMap((folder) => ["", ...PATHEXT.split(";")].map((ending) => join(folder, name + ending)));
};

/** Whether a name on `PATH`, or a path, is a program. It runs nothing. */
export const detectBinary = async (name: string): Promise<boolean> => {
  const given = name?.trim();
  return Boolean(given) && (/[\\/]/.test(given) ? [resolveUserPath(given)] : onPath(given)).some(isProgram);
};

export const resolveBrewExecutable = ({ homeDir = resolveRequiredHomeDir() }: { homeDir?: string } = {}) => {
  const roots = [join(homeDir, ".linuxbrew"), "/home/linuxbrew/.linuxbrew", "/opt/homebrew", "/usr/local"];
  return [...onPath("brew"), ...roots.map((root) => join(root, "bin", "brew"))].find(isProgram);
};

type Query = { cfg: OpenClawConfig; accountId?: string };

export const createDetectedBinaryStatus = ({
  channelLabel,
  binaryLabel,
  resolveBinaryPath,
  detectBinary: detect = detectBinary,
  ...status
}: ChannelSetupWizardStatus & {
  channelLabel: string;
  binaryLabel: string;
  resolveBinaryPath: (query: Query) => string;
  detectBinary?: (path: string) => Promise<boolean>;
}): ChannelSetupWizardStatus => {
  const isThere = ({ cfg, accountId }: Query) => detect(resolveBinaryPath({ cfg, accountId }));
  return {
    ...status,
    resolveStatusLines: async (known) => [
      `${channelLabel}: ${known.configured ? status.configuredLabel : status.unconfiguredLabel}`,
      `${binaryLabel}: ${resolveBinaryPath(known)} is ${(await isThere(known)) ? "there" : "not there"}`,
    ],
    resolveSelectionHint: async (known) => ((await isThere(known)) ? status.configuredHint : status.unconfiguredHint),
    resolveQuickstartScore: async (known) =>
      (await isThere(known)) ? status.configuredScore : status.unconfiguredScore,
  };
};
