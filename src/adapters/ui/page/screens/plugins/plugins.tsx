import type { VNode } from "preact";
import type { ScreenProps } from "../all.js";
import { PluginDetail } from "./detail.js";
import { PluginList } from "./list.js";
import "./plugins.css";

/** No event tells of a failed load, a waiting plugin's first use, or a new diagnostic. */
const FRESHNESS = { on: ["plugins.changed"], everyMs: 15_000 };

export const PluginsScreen = ({ route: [id] }: ScreenProps): VNode =>
  id === undefined ? (
    <PluginList freshness={FRESHNESS} />
  ) : (
    <PluginDetail key={id} pluginId={id} freshness={FRESHNESS} />
  );
