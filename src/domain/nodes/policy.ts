import type { OperatorScope } from "../contract/values.js";
import { type Registry, registered } from "../registrations/registry.js";
import type { NodeSettings } from "./settings.js";

/** Which commands a gateway relays at all, whatever a node declares and an operator has approved. */

const words = (text: string): ReadonlyArray<string> => text.split(" ");

const DEVICE = "device.info device.status system.notify";
const PERSONAL = "contacts.search calendar.events reminders.list photos.latest motion.activity motion.pedometer";
const DESKTOP =
  "system.notify computer.act system.which browser.proxy browser.proxy.upload.v1 mcp.tools.call.v1 screen.snapshot " +
  "desktop.stream fs.listDir terminal.upload";

/** The commands of OpenClaw's apps and node host that need no entry in the config. */
const PLATFORM_DEFAULTS = new Map([
  ["ios", words(`camera.list location.get ${DEVICE} ${PERSONAL}`)],
  ["watchos", words(DEVICE)],
  [
    "android",
    words(
      `camera.list location.get ${DEVICE} ${PERSONAL} notifications.list notifications.actions device.permissions ` +
        "device.health device.apps callLog.search mobile.ui.observe mobile.ui.act",
    ),
  ],
  ["macos", words(`camera.list camera.ptz.status location.get device.apps ${DEVICE} ${PERSONAL} ${DESKTOP}`)],
  ["windows", words(`camera.list location.get ${DEVICE} ${DESKTOP}`)],
  ["linux", words(DESKTOP)],
]);

const DANGEROUS = words(
  "camera.snap camera.clip camera.ptz.control screen.record contacts.add calendar.add reminders.add health.summary " +
    "sms.send sms.search",
);

/** A node takes its gateway's word that these passed exec approval, which Chela does not have. */
const NEVER_RELAYED = words("system.run system.run.prepare system.execApprovals.get system.execApprovals.set");

const ADMIN_TO_CALL = words("browser.proxy browser.proxy.upload.v1 fs.listDir terminal.upload");
const ADMIN_TO_APPROVE = [...NEVER_RELAYED, ...ADMIN_TO_CALL, "system.which"];

const PLATFORM_NAMES: ReadonlyArray<readonly [RegExp, string]> = [
  [/^(ios|ipados)\b/, "ios"],
  [/^watchos\b/, "watchos"],
  [/^android\b/, "android"],
  [/^(macos|darwin)\b/, "macos"],
  [/^(windows|win32)\b/, "windows"],
  [/^linux\b/, "linux"],
];

/** From what a client calls it, such as `iOS 18.4` or `darwin`. */
export const platformOf = (label: string): string =>
  PLATFORM_NAMES.find(([pattern]) => pattern.test(label.trim().toLowerCase()))?.[1] ?? "unknown";

export const scopeToCall = (command: string): OperatorScope =>
  ADMIN_TO_CALL.includes(command) ? "operator.admin" : "operator.write";

export const scopesToApprove = (commands: ReadonlyArray<string>): ReadonlyArray<OperatorScope> => {
  if (commands.length === 0) return ["operator.pairing"];
  return [
    "operator.pairing",
    commands.some((one) => ADMIN_TO_APPROVE.includes(one)) ? "operator.admin" : "operator.write",
  ];
};

/** What the gateway's own plugins say of one command. What a node says of itself never counts. */
interface Marks {
  readonly dangerous: boolean;
  readonly defaultPlatforms: ReadonlyArray<string>;
  readonly hasPolicy: boolean;
}

export const policyFor = (registry: Registry, command: string) =>
  registered(registry, "registerNodeInvokePolicy").find(({ names }) => names.includes(command));

export const marksOf = (registry: Registry, command: string): Marks => {
  const own = registered(registry, "registerNodeHostCommand").find(({ names }) => names.includes(command))?.args[0];
  const policy = policyFor(registry, command)?.args[0];
  return {
    dangerous: Boolean(own?.dangerous || policy?.dangerous),
    defaultPlatforms: [...(own?.agentTool?.defaultPlatforms ?? []), ...(policy?.defaultPlatforms ?? [])],
    hasPolicy: policy !== undefined,
  };
};

export interface Objection {
  /** It completes a sentence that starts with the command's name. */
  readonly reason: string;
  readonly fix: string;
  /** `details.code`, where OpenClaw has one. */
  readonly code?: string;
}

const lists = (command: string, ...all: ReadonlyArray<ReadonlyArray<string> | undefined>): boolean =>
  all.some((list) => list?.some((entry) => entry.trim() === command));

/** Nothing if the command may be sent to a node of this platform. */
export const objectionTo = (
  command: string,
  platform: string,
  marks: Marks,
  settings: NodeSettings = {},
): Objection | undefined => {
  if (NEVER_RELAYED.includes(command))
    return { reason: "needs exec approvals, which Chela does not have", fix: "Use a plugin's own command." };
  if (lists(command, settings.commands?.deny, settings.denyCommands))
    return { reason: "is denied by the config", fix: "Take it out of gateway.nodes.commands.deny and .denyCommands." };
  if (!lists(command, settings.commands?.allow, settings.allowCommands)) {
    const fix = "Add it to gateway.nodes.commands.allow.";
    if (marks.dangerous || DANGEROUS.includes(command)) return { reason: "is dangerous, and is not allowed", fix };
    if (!marks.defaultPlatforms.includes(platform) && !PLATFORM_DEFAULTS.get(platform)?.includes(command))
      return { reason: `is not allowed on the platform ${platform}`, fix };
  }
  if (!marks.dangerous || marks.hasPolicy) return undefined;
  return {
    reason: "is dangerous, and has no invoke policy",
    fix: "Have a plugin of the gateway call registerNodeInvokePolicy for it.",
    code: "PLUGIN_POLICY_MISSING",
  };
};
