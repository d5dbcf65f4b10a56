package english

import (
	"strings"
	"sync"
)

func setOfWords(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// stopWords holds base forms without apostrophes.
var stopWords = sync.OnceValue(func() map[string]bool {
	return setOfWords(`a about above across after again against all almost along already also although always
	among an and another any anybody anyone anything anyway are around as at be because before below between both but by
	can could do during each eg either else etc even ever every everybody everyone everything few for from further
	have he hence her here hers herself him himself his how however i ie if in indeed into it its itself just
	many may me might more most much must my myself of off often on once only onto or other others ought our ours
	ourselves out over per perhaps quite rather really s same shall she should since so some somebody someone
	something still such than that the their theirs them themselves then there thereby therefore these they this
	those though through throughout thus to too toward towards under unless until up upon us very via vs we were
	what whatever when whenever where whereas wherever whether which while whilst who whom whose why will with
	within would yet you your yours yourself yourselves
	no nor not neither never nobody none nothing without cannot
	aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt mightnt mustnt neednt shant shouldnt
	wasnt werent wont wouldnt`)
})

// irregularForms maps an inflection to its base. Forms that are more often
// another word (bit, ground, wound, lay) are left out.
var irregularForms = sync.OnceValue(func() map[string]string {
	const table = `be:am,is,are,was,were,been,being have:has,had,having do:does,did,done,doing
	arise:arose,arisen awake:awoke,awoken beat:beaten become:became begin:began,begun bend:bent bite:bitten
	bleed:bled blow:blew,blown break:broke,broken breed:bred bring:brought build:built burn:burnt buy:bought
	catch:caught choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk
	drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found flee:fled
	fly:flew,flown forbid:forbade,forbidden foresee:foresaw,foreseen forget:forgot,forgotten
	forgive:forgave,forgiven freeze:froze,frozen get:got,gotten give:gave,given go:goes,went,gone grow:grew,grown
	hang:hung hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lay:laid lead:led leap:leapt
	learn:learnt leave:left lend:lent light:lit lose:lost make:made mean:meant meet:met mislead:misled
	mistake:mistook,mistaken overcome:overcame overpay:overpaid override:overrode,overridden overrun:overran
	oversee:oversaw,overseen overspend:overspent overtake:overtook,overtaken overwrite:overwrote,overwritten
	pay:paid prove:proven rebuild:rebuilt repay:repaid rewrite:rewrote,rewritten ride:rode,ridden ring:rang,rung
	rise:rose,risen run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken shine:shone
	shoot:shot show:shown shrink:shrank,shrunk sing:sang,sung sink:sank,sunk sit:sat sleep:slept slide:slid
	speak:spoke,spoken speed:sped spell:spelt spend:spent spin:spun stand:stood steal:stole,stolen stick:stuck
	strike:struck swear:swore,sworn sweep:swept swim:swam,swum swing:swung take:took,taken teach:taught
	tear:tore,torn tell:told think:thought throw:threw,thrown undergo:underwent,undergone understand:understood
	undertake:undertook,undertaken undo:undid,undone uphold:upheld wake:woke,woken wear:wore,worn win:won
	withdraw:withdrew,withdrawn withhold:withheld write:wrote,written add:added,adding
	analysis:analyses appendix:appendices bacterium:bacteria bus:buses child:children crisis:crises
	criterion:criteria diagnosis:diagnoses foot:feet fungus:fungi gas:gases,gasses goose:geese half:halves
	hypothesis:hypotheses index:indices knife:knives man:men matrix:matrices mouse:mice nucleus:nuclei
	phenomenon:phenomena shelf:shelves stimulus:stimuli thief:thieves tooth:teeth wife:wives wolf:wolves woman:women`
	forms := map[string]string{}
	for row := range strings.FieldsSeq(table) {
		base, inflections, _ := strings.Cut(row, ":")
		for inflection := range strings.SplitSeq(inflections, ",") {
			forms[inflection] = base
		}
	}
	return forms
})

// britishSpellings pairs parts of words with their American spelling.
var britishSpellings = sync.OnceValue(func() []respelling {
	const table = `fuell:fuel dialle:diale dialli:diali colour:color behaviour:behavior favour:favor labour:labor
	honour:honor neighbour:neighbor vapour:vapor tumour:tumor harbour:harbor flavour:flavor rumour:rumor
	licenc:licens defenc:defens offenc:offens centre:center metre:meter litre:liter fibre:fiber
	programmes:programs sulph:sulf sceptic:skeptic judgement:judgment`
	var pairs []respelling
	add := func(british, american string) {
		pairs = append(pairs, respelling{british, american, lettersOf(british)})
	}
	for row := range strings.FieldsSeq(table) {
		british, american, _ := strings.Cut(row, ":")
		add(british, american)
	}
	for before := range strings.FieldsSeq("al an on or im il it mar lar ogn og tom ern") {
		for _, after := range []string{"e", "ing", "ation"} {
			add(before+"is"+after, before+"iz"+after)
		}
	}
	return pairs
})

// abbreviations never end a sentence.
var abbreviations = sync.OnceValue(func() map[string]bool {
	return setOfWords(`mr mrs ms dr prof sr st mt rev hon gen sen gov capt lt sgt messrs vs cf viz approx e.g i.e eg ie
	incl excl resp attn dept`)
})

// numberedAbbreviations do not end a sentence when a number follows.
var numberedAbbreviations = sync.OnceValue(func() map[string]bool {
	return setOfWords(`no nos nr fig figs eq vol pp sec ch art ref tel ext est ca al ver min max
	jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat sun`)
})
