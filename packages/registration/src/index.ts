export * from "./shared.ts";
export { loadUserPlugin } from "./user-plugins.ts";
