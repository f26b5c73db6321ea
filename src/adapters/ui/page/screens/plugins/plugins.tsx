import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const PluginsScreen = (): VNode => <Screen title="Plugins" />;
