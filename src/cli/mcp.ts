import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { readLocalSettings } from "../config.ts";
import { createMcpServer } from "../mcp/server.ts";
import { openServices } from "../services.ts";

export function mcp(): void {
  const services = openServices(readLocalSettings(process.env), { watch: true });
  serveStdio(() => createMcpServer(services));
  process.once("beforeExit", services.close);
}
