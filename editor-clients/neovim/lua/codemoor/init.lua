local M = {}

---@param command lsp.Command
---@param context { client_id: integer, bufnr: integer }
---@param show fun(result: any, client: vim.lsp.Client)
local function execute(command, context, show)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local params = { command = command.command, arguments = command.arguments }
  client:request("workspace/executeCommand", params, function(failure, result)
    if failure then
      vim.notify("Codemoor: " .. failure.message, vim.log.levels.ERROR)
    elseif result then -- without one, the server has said why
      show(result, client)
    end
  end, context.bufnr)
end

--- Runs a command, and opens its text in a scratch window.
function M.show_text(command, context)
  execute(command, context, function(text)
    local lines = vim.split(text, "\n")
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
    vim.bo[buffer].modeline = false
    vim.bo[buffer].modifiable = false
    vim.bo[buffer].bufhidden = "wipe"
    vim.keymap.set("n", "q", "<cmd>close<cr>", { buffer = buffer })
    vim.api.nvim_open_win(buffer, true, { split = "below", height = math.min(#lines + 1, 20) })
  end)
end

--- Runs a lens: puts the places that would break into the quickfix list.
function M.show_impact(command, context)
  execute(command, context, function(places, client)
    if #places == 0 then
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
  end)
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
      ---@diagnostic disable-next-line: deprecated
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
