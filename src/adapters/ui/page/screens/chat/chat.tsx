import type { VNode } from "preact";
import { Screen } from "../../parts/layout.js";

export const ChatScreen = (): VNode => <Screen title="Chat" />;
