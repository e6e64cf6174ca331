from tests.index.symbols.marks import check

MONEY = {"money.ts": "export function euros(n: number) { return n }  @@ def"}


def test_expressions_in_vue(repo):
    page = """
        <template>
          <p title="euros" :class="{ free: !euros(0) }">In € or euros: {{ euros(2) }}</p>  @@ mention call mention call
          <li v-for="row of rows.map(euros)" @click="shown = true; euros(1)" />  @@ value call
          <!-- {{ euros(3) }} -->  @@ mention
        </template>
        <script setup lang="ts">
        import { euros } from './money'  @@ import
        </script>
        <style>.euros { color: red }</style>  @@ mention
    """  # noqa: E501
    check(repo, "euros", MONEY | {"Price.vue": page})


def test_expressions_in_svelte(repo):
    page = """
        <script>import { euros } from './money'</script>  @@ import
        {#if euros(1)}<p class="a {euros(2)}">It's euros</p>  @@ call call mention
        {:else if euros(3)}{@const sum = euros(4)}{/if}  @@ call call
        {#each rows.map(euros) as { a }, i (a)}  @@ value
          <Row {euros} {...{ b: euros(5) }} use:euros on:click={(euros) => euros} />  @@ value call value no no
        {/each}
    """  # noqa: E501
    check(repo, "euros", MONEY | {"Price.svelte": page})


def test_a_component_as_a_tag_in_either_style(repo):
    files = {
        "ui.ts": "export const PriceTag = defineComponent({})  @@ def",
        "Cart.vue": """
            <script setup>import { PriceTag } from './ui'</script>  @@ import
            <template>
              <PriceTag/><price-tag class="price-tag">1</price-tag>  @@ value value value
            </template>
        """,
    }
    check(repo, "PriceTag", files)


def test_a_method_of_the_options_api(repo):
    page = """
        <template><button @click="pay()">Go</button></template>  @@ call?
        <script>export default { methods: { pay() {} } }</script>  @@ def
    """
    check(repo, "pay", {"Cart.vue": page})
