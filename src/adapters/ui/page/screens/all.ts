import {
  CalendarClock,
  History,
  type LucideIcon,
  MessageSquare,
  MonitorSmartphone,
  Plug,
  Puzzle,
  Radio,
  Server,
  Wrench,
} from "lucide-preact";
import type { ComponentType } from "preact";
import type { Route } from "../shell/route.js";
import { ChatScreen } from "./chat/chat.js";
import { PluginsScreen } from "./plugins/plugins.js";
import { SessionsScreen } from "./sessions/sessions.js";
import { ChannelsScreen } from "./status/channels.js";
import { CronScreen } from "./status/cron.js";
import { McpScreen } from "./status/mcp.js";
import { NodesScreen } from "./status/nodes.js";
import { WorkersScreen } from "./status/workers.js";
import { ToolsScreen } from "./tools/tools.js";

export const GROUPS = { control: "Control", agent: "Agent" } as const;

export interface ScreenProps {
  /** What follows the screen's own path. */
  readonly route: Route;
}

/** A line of the navigation, and the screen behind it. */
export interface Entry {
  readonly path: Route;
  readonly label: string;
  readonly group: keyof typeof GROUPS;
  readonly Icon: LucideIcon;
  readonly View: ComponentType<ScreenProps>;
}

/** The first is the page's home. */
export const SCREENS: ReadonlyArray<Entry> = [
  { path: ["plugins"], label: "Plugins", group: "control", Icon: Puzzle, View: PluginsScreen },
  { path: ["tools"], label: "Tools", group: "control", Icon: Wrench, View: ToolsScreen },
  { path: ["channels"], label: "Channels", group: "control", Icon: Radio, View: ChannelsScreen },
  { path: ["mcp"], label: "MCP servers", group: "control", Icon: Plug, View: McpScreen },
  { path: ["workers"], label: "Workers", group: "control", Icon: Server, View: WorkersScreen },
  { path: ["nodes"], label: "Nodes", group: "control", Icon: MonitorSmartphone, View: NodesScreen },
  { path: ["chat"], label: "Chat", group: "agent", Icon: MessageSquare, View: ChatScreen },
  { path: ["sessions"], label: "Sessions", group: "agent", Icon: History, View: SessionsScreen },
  { path: ["cron"], label: "Cron", group: "agent", Icon: CalendarClock, View: CronScreen },
];
