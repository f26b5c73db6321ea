import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const McpScreen = (): VNode => <Screen title="MCP servers" />;
