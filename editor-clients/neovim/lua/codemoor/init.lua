local M = {}

--- Runs a lens: puts the places that would break into the quickfix list.
---@param command lsp.Command
---@param context { client_id: integer, bufnr: integer }
function M.show_impact(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local params = { command = command.command, arguments = command.arguments }
  client:request("workspace/executeCommand", params, function(failure, places)
    if failure then
      return vim.notify("Codemoor: " .. failure.message, vim.log.levels.ERROR)
    end
    if not places or #places == 0 then
      return vim.notify("Codemoor: no uses found")
    end
    -- The conversion sorts by file; the server's order puts what will break first.
    for rank, place in ipairs(places) do
      place.rank = rank
    end
    local items = vim.lsp.util.locations_to_items(places, client.offset_encoding)
    table.sort(items, function(a, b)
      return a.user_data.rank < b.user_data.rank
    end)
    for _, item in ipairs(items) do
      item.text = item.user_data.label
    end
    vim.fn.setqflist({}, " ", { title = "Codemoor: " .. command.title, items = items })
    vim.cmd("botright copen")
  end, context.bufnr)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.show_lenses(client, buffer)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = buffer })
  end
  -- Neovim 0.11 neither keeps lenses current nor lets a server ask for that.
  local function refresh()
    if not client:is_stopped() then
      vim.lsp.codelens.refresh({ bufnr = buffer })
    end
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "CursorHold", "InsertLeave", "DiagnosticChanged" }, {
    group = vim.api.nvim_create_augroup("codemoor.lenses." .. buffer, {}),
    buffer = buffer,
    callback = refresh,
  })
  refresh()
end

return M
