export function lines(): string;
