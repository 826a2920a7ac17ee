if vim.fn.has("nvim-0.11") == 1 and not vim.g.codemoor_disable then
  vim.lsp.enable("codemoor")
  vim.api.nvim_create_user_command("Codemoor", function(options)
    require("codemoor.command").run(options.fargs)
  end, {
    nargs = "+",
    desc = "Write, find and look after notes",
    complete = function(start)
      return require("codemoor.command").complete(start)
    end,
  })
end
