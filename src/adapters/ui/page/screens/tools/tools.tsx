import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const ToolsScreen = (): VNode => <Screen title="Tools" />;
