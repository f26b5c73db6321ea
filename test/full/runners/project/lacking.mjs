import "openclaw/plugin-sdk/nowhere";
