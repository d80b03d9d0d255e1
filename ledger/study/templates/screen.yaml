title: TODO                     # what the screen is called
prior_data: none

stopping: {rule: described, text: Six samples in each condition are sequenced once}

# DESeq2 chooses its own filter from the p-values, which no plan can freeze. Its padj agrees with this
# plan if you filter first, at the threshold below, and turn its own filter off:
#
#   res <- results(dds, independentFiltering = FALSE, cooksCutoff = FALSE)
#   res$padj <- NA
#   keep <- res$baseMean >= 10
#   res$padj[keep] <- p.adjust(res$pvalue[keep], "BH", n = sum(keep))
#   write.csv(res, "results.csv")
families:
  - id: genes
    level: 0.1
    procedure: bh
    dependence: positive
    dependence_reason: Co-expressed genes have positively correlated statistics
    filter:
      column: baseMean
      at_least: 10
      why_independent: The mean count over all samples does not use the condition labels
    missing: Genes with no reads give no p-value
    hypotheses: {file: genes.txt}   # write this file: every gene of the annotation, one id on each line
